// An archive of one recording's files.
#include "trace/export/merge/merge.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// An archive with more is a collection of recordings, and each member would be unpacked in vain.
constexpr std::size_t most_members_tried = 8;

struct LoadedMember {
  std::string name;
  std::unique_ptr<Model> model;
};

Input read_again(const InputFile& file) {
  return stream_of([&file, done = std::uint64_t{0}](char* to, std::size_t size) mutable {
    size = static_cast<std::size_t>(std::min<std::uint64_t>(size, *file.size() - done));
    file.read_at(std::exchange(done, done + size), to, size);
    return size;
  });
}

/// Null if it cannot be read, or is sure to be another recording of the kernel.
std::unique_ptr<Model> load_member(const InputFile& file, const std::string& name, bool has_kernel_events,
                                   const LoadOptions& options) try {
  ContainerReport containers{.wanted_member = name, .size_limit = options.max_unpacked_bytes};
  Input input = unwrap(read_again(file), containers);
  const Format* format = find_format(input->peek(head_size));
  const bool is_of_kernel = format == &ftrace_text_format || format == &systrace_html_format ||
                            format == &trace_dat_format || format == &page_format;
  if (has_kernel_events && is_of_kernel) return nullptr;
  std::unique_ptr<Model> model = read_model(std::move(input), containers, nullptr, options);
  forget_other_members(*model);
  return has_kernel_events && !model->events.ts.empty() ? nullptr : std::move(model);
} catch (const Failure&) {
  if (options.cancelled && options.cancelled()) throw;
  return nullptr;
}

}  // namespace

std::unique_ptr<Model> read_recording(Input input, ContainerReport& containers,
                                      const std::shared_ptr<const InputFile>& file,
                                      const LoadOptions& options) {
  std::unique_ptr<Model> first = read_model(std::move(input), containers, file, options);
  std::vector<std::string> names = containers.other_traces;
  names.insert(names.end(), containers.skipped_logs.begin(), containers.skipped_logs.end());
  const bool is_piped = !file || !file->size();
  if (names.empty() || names.size() > most_members_tried || !options.member.empty() || is_piped) return first;

  std::vector<LoadedMember> members;
  bool has_kernel_events = !first->events.ts.empty();
  members.push_back({containers.member, std::move(first)});
  for (const std::string& name : names) {
    std::unique_ptr<Model> model = load_member(*file, name, has_kernel_events, options);
    if (!model) continue;
    has_kernel_events = has_kernel_events || !model->events.ts.empty();
    members.push_back({name, std::move(model)});
  }
  std::vector<MergeSource> sources;
  sources.reserve(members.size());
  for (const LoadedMember& member : members) sources.push_back({*member.model, member.name});
  const std::vector<Alignment> alignments = align(sources, base_of(sources));
  std::vector<MergeSource> tied;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (alignments[i].shift) tied.push_back(sources[i]);
  }
  if (tied.size() < 2 || !alignments.front().shift) return std::move(members.front().model);

  forget_other_members(*members.front().model);
  std::unique_ptr<Model> merged = merge_models(tied);
  for (const MergeSource& source : tied) {
    for (auto* list : {&containers.other_traces, &containers.skipped_logs, &containers.skipped_members})
      std::erase(*list, source.name);
  }
  report_containers(containers, *merged);
  return merged;
}

}  // namespace zonetrace::trace::exporting
