#include "trace/import/profile/load_profile.hpp"

#include <algorithm>

#include "trace/analysis/fold_slices.hpp"
#include "trace/import/containers/containers.hpp"
#include "trace/import/containers/unwrap.hpp"
#include "trace/import/load.hpp"
#include "trace/import/profile/readers.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// One folded stack of C++ templates can take tens of kilobytes.
constexpr std::size_t profile_head_size = 256 << 10;

std::unique_ptr<Model> read_trace(Input input, const std::shared_ptr<InputFile>& file,
                                  const LoadOptions& options) {
  try {
    return load_model(std::move(input), file, options);
  } catch (const Failure& failure) {
    if (!contains(failure.what(), "no trace")) throw;
    throw Failure(std::string(failure.what()) + "; nor is it a saved profile or folded stacks",
                  failure.kind());
  }
}

LoadedProfile read_any_profile(const std::string& path, const ProfileFilter& filter,
                               const LoadOptions& options) {
  const auto file = std::make_shared<InputFile>(path);
  ContainerReport containers;
  Input input = unwrap(stream_of(file), containers);
  const std::string_view head = input->peek(profile_head_size);
  const bool saved = is_saved_profile(head);

  LoadedProfile loaded;
  if (saved || is_folded_stacks(head, head.size() < profile_head_size)) {
    std::string text =
        input->read_all(std::min<std::uint64_t>(options.max_unpacked_bytes, json_size_limit), "it");
    if (!containers.cut.empty()) throw Failure(containers.cut);
    loaded = saved ? read_saved_profile(std::move(text)) : read_folded_stacks(text);
    apply_filter(loaded, filter);
  } else {
    const bool as_on_disk = containers.layers.empty() && !containers.resaved;
    loaded = fold_slices(*read_trace(std::move(input), as_on_disk ? file : nullptr, options), filter);
    if (!containers.cut.empty()) loaded.warnings.push_back(containers.cut);
  }
  if (filter.by_thread) put_under_thread_names(loaded.data);
  return loaded;
}

}  // namespace

Result<LoadedProfile> load_profile(const std::string& path, const ProfileFilter& filter,
                                   const LoadOptions& options) {
  return without_throwing<LoadedProfile>([&] { return read_any_profile(path, filter, options); },
                                         shown_name(path) + ": ");
}

}  // namespace zonetrace::trace
