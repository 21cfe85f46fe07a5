#include "trace/import/profile/load_profile.hpp"

#include <algorithm>

#include "trace/import/chrome/json.hpp"
#include "trace/import/load.hpp"

namespace zonetrace::trace {
namespace {

/// One folded stack of C++ templates can take tens of kilobytes.
constexpr std::size_t profile_head_size = 256 << 10;

LoadedProfile read_any_profile(const std::string& path, ModelReader read_trace, const ProfileFilter& filter,
                               const LoadOptions& options, const SampleChoice& samples) {
  const auto file = std::make_shared<InputFile>(path);
  ContainerReport containers{.wanted_member = options.member, .size_limit = options.max_unpacked_bytes};
  Input input = unwrap(stream_of(file), containers);
  const std::string_view head = input->peek(profile_head_size);
  const bool saved = is_saved_profile(head);

  // The lines of other formats can end in a number too.
  const auto is_other_lines = [&] {
    const Format* format = find_format(head);
    return format != nullptr && (format->is_lines || format == &method_trace_format);
  };

  LoadedProfile loaded;
  if (saved || (is_folded_stacks(head, head.size() < profile_head_size) && !is_other_lines())) {
    if (samples.event)
      throw Failure("--event applies only to a trace with stack samples", ErrorKind::bad_argument);
    std::string text =
        input->read_all(std::min<std::uint64_t>(options.max_unpacked_bytes, chrome::json_size_limit), "it");
    if (!containers.cut.empty()) throw Failure(containers.cut);
    loaded = saved ? read_saved_profile(std::move(text)) : read_folded_stacks(text);
    apply_filter(loaded, filter);
  } else {
    std::shared_ptr<const Model> model;
    try {
      model = read_trace(std::move(input), containers, file, options);
    } catch (const NoTrace& failure) {
      throw Failure(std::string(failure.what()) + "; nor is it a saved profile or folded stacks");
    }
    loaded = fold_trace(*model, filter, samples);
    loaded.model = std::move(model);
  }
  if (filter.by_thread) put_under_thread_names(loaded.data);
  return loaded;
}

}  // namespace

Result<LoadedProfile> load_profile(const std::string& path, ModelReader read_trace,
                                   const ProfileFilter& filter, const LoadOptions& options,
                                   const SampleChoice& samples) {
  return without_throwing<LoadedProfile>(
      [&] { return read_any_profile(path, read_trace, filter, options, samples); }, shown_name(path) + ": ");
}

}  // namespace zonetrace::trace
