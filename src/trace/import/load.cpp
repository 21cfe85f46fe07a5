#include "trace/import/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "runtime/text/quantities.hpp"
#include "trace/import/containers/unwrap.hpp"
#include "trace/import/gaps/gaps.hpp"
#include "trace/import/text_reader.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {
namespace {

std::size_t worker_count(unsigned asked) {
  // One thread builds the tables, and keeps up with about this many parsers.
  constexpr unsigned most_useful = 8;
  constexpr unsigned most_allowed = 256;
  return asked != 0 ? std::min(asked, most_allowed)
                    : std::clamp(std::thread::hardware_concurrency(), 1U, most_useful);
}

void report_containers(const ContainerReport& containers, Model& model) {
  model.add_fact("container", fmt::format("{}", fmt::join(containers.layers, ", ")));
  model.add_fact("member", containers.member);

  const auto traces = std::ssize(containers.other_traces);
  model.add_diagnostic({"other_traces", traces, Harm::answers_may_be_wrong,
                        fmt::format("the archive holds {}; this is {}, and --member picks another: {}",
                                    text::format_count(traces + 1, "trace"), containers.member,
                                    list_members(containers.other_traces))});
  std::vector<std::string> skipped = containers.skipped_members;
  skipped.insert(skipped.end(), containers.other_traces.begin(), containers.other_traces.end());
  model.add_diagnostic(
      {"skipped_members", std::ssize(skipped), Harm::harmless,
       fmt::format("the file also holds {}, not read: {}",
                   text::format_count(std::ssize(skipped), "other part"), list_members(skipped))});
}

}  // namespace

std::unique_ptr<Model> load_model(Input input, const std::shared_ptr<const InputFile>& file,
                                  const LoadOptions& options, std::size_t window_size) {
  ContainerReport containers{.wanted_member = options.member, .size_limit = options.max_unpacked_bytes};
  return read_model(unwrap(std::move(input), containers), containers, file, options, window_size);
}

std::unique_ptr<Model> read_model(Input input, ContainerReport& containers,
                                  const std::shared_ptr<const InputFile>& file, const LoadOptions& options,
                                  std::size_t window_size) {
  const Format* format = whole_file_format(input->peek(head_size));
  if (format == nullptr) {
    input = plain_text(std::move(input), containers);
    format = text_format(input->peek(head_size));
  }
  const bool in_place = file && file->size() && containers.layers.empty() && !containers.resaved;
  // Its reader goes past the stream, which would do the counting.
  if (in_place && format == &trace_dat_format) containers.size_limit.count_input(*file->size());

  const auto progress = [&](std::uint64_t bytes) {
    if (options.cancelled && options.cancelled()) throw Failure("the load was cancelled");
    if (!options.progress) return;
    options.progress(in_place || !file ? bytes : file->position(), file ? file->size() : std::nullopt);
  };
  const ReadSettings settings{worker_count(options.threads), window_size, containers.size_limit, progress};
  const auto read = format != nullptr ? format->read : read_text;
  std::unique_ptr<Model> model = read({std::move(input), in_place ? file : nullptr, containers, settings});
  settle_gaps(*model);
  if (file) file->check_unchanged();
  report_containers(containers, *model);
  return model;
}

}  // namespace zonetrace::trace
