#include "zonetrace/profile.hpp"

#include <algorithm>
#include <cstdio>

#include "runtime/files/atomic_file.hpp"
#include "runtime/profile/data.hpp"
#include "runtime/profile/explain.hpp"
#include "runtime/profile/folded.hpp"

namespace zonetrace {
namespace {

std::vector<PathStats> stats_of_paths(const profiles::CallTree& tree,
                                      const std::vector<profiles::CallTree::Id>& ids) {
  using Duration = std::optional<std::chrono::nanoseconds>;
  std::vector<PathStats> paths;
  for (const profiles::CallTree::Id id : ids) {
    const profiles::Measures& measures = tree[id].measures;
    paths.push_back({
        .path = tree.path(id),
        .name = tree[id].name,
        .depth = tree[id].level - 1,
        .calls = static_cast<std::uint64_t>(measures.calls),
        .open_calls = static_cast<std::uint64_t>(measures.open_calls),
        .total = std::chrono::nanoseconds(measures.total),
        .self = std::chrono::nanoseconds(measures.self),
        .samples = static_cast<std::uint64_t>(measures.samples),
        .estimated = measures.estimated,
        .min = Duration(measures.spread.min()),
        .p50 = Duration(measures.spread.percentile(50)),
        .p90 = Duration(measures.spread.percentile(90)),
        .p99 = Duration(measures.spread.percentile(99)),
        .max = Duration(measures.spread.max()),
    });
    if (measures.usage) paths.back().causes = measures.usage->causes();
    for (const profiles::Count& count : measures.counts) {
      paths.back().counters.push_back(
          {count.name, static_cast<std::uint64_t>(count.calls), count.estimate(), count.share()});
    }
    paths.back().ipc = measures.ipc();
  }
  return paths;
}

}  // namespace

Profile::Profile() : Profile(profiles::Data()) {}

Profile::Profile(profiles::Data data) : data_(std::make_shared<const profiles::Data>(std::move(data))) {}

std::vector<PathStats> Profile::paths() const {
  const profiles::CallTree tree = data_->merged();
  return stats_of_paths(tree, tree.depth_first());
}

std::size_t Profile::path_count() const { return data_->merged().path_count(); }

std::vector<PathStats> Profile::hot_spots(std::size_t count) const {
  const profiles::CallTree tree = data_->merged();
  return stats_of_paths(tree, tree.hottest(count));
}

std::uint64_t Profile::ticks() const { return static_cast<std::uint64_t>(data_->run.sampling.ticks); }

std::vector<Profile> Profile::threads() const {
  std::vector<Profile> parts;
  parts.reserve(data_->threads.size());
  for (const profiles::Thread& thread : data_->threads)
    parts.emplace_back(profiles::Data{data_->run, {thread}});
  return parts;
}

std::string Profile::thread_name() const { return data_->threads.size() == 1 ? data_->threads[0].name : ""; }

std::int64_t Profile::thread_id() const { return data_->threads.size() == 1 ? data_->threads[0].id : 0; }

std::string Profile::folded(Weight weight) const {
  return profiles::folded_text(data_->merged(), weight, !data_->run.losses.empty());
}

Result<void> Profile::write_folded_to(const std::filesystem::path& file, Weight weight) const {
  return files::write_whole_file(file, folded(weight));
}

std::string Profile::explain() const { return profiles::explain(*data_); }

void Profile::show() const {
  std::fputs(explain().c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace zonetrace
