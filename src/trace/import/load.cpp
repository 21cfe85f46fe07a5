#include "trace/import/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "runtime/text/quantities.hpp"
#include "trace/import/containers/unwrap.hpp"
#include "trace/import/text/text_reader.hpp"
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

void report_containers(ContainerReport& containers, Model& model) {
  model.add_fact("container", fmt::format("{}", fmt::join(containers.layers, ", ")));

  auto& members = containers.skipped_members;
  const auto member_count = static_cast<std::int64_t>(members.size());
  members.resize(std::min<std::size_t>(members.size(), 10));
  model.add_diagnostic(
      {"skipped_members", member_count, Harm::harmless,
       fmt::format("the file also holds {}, not read: {}", text::format_count(member_count, "other part"),
                   fmt::join(members, ", "))});
}

}  // namespace

std::unique_ptr<Model> load_model(Input input, const std::shared_ptr<const InputFile>& file,
                                  const LoadOptions& options, std::size_t window_size) {
  ContainerReport containers;
  input = unwrap(std::move(input), containers);
  const Format* format = whole_file_format(input->peek(head_size));
  if (format == nullptr) {
    input = plain_text(std::move(input), containers);
    format = text_format(input->peek(head_size));
  }
  const bool in_place = file && file->size() && containers.layers.empty() && !containers.resaved;

  const auto progress = [&](std::uint64_t bytes) {
    if (options.cancelled && options.cancelled()) throw Failure("the load was cancelled");
    if (!options.progress) return;
    options.progress(in_place || !file ? bytes : file->position(), file ? file->size() : std::nullopt);
  };
  const ReadSettings settings{worker_count(options.threads), window_size, options.max_unpacked_bytes,
                              progress};
  const auto read = format != nullptr ? format->read : read_text;
  std::unique_ptr<Model> model = read({std::move(input), in_place ? file : nullptr, containers, settings});
  report_containers(containers, *model);
  return model;
}

}  // namespace zonetrace::trace
