#include "trace/import/logcat/log_origins.hpp"

#include <unordered_map>

namespace zonetrace::trace::logcat {
namespace {

/// The buffer of each origin, or `none`. A thread writes one tag at one priority to one buffer, so a line
/// whose buffer is sure tells those of its like.
std::vector<StringId> buffers_of(Model& model, std::span<const StatedOrigin> stated, bool claims_are_sure) {
  std::unordered_map<std::uint32_t, StringId> by_writer;
  const StringId kernel = model.strings.find("kernel");
  bool has_kernel = false;
  for (const StatedOrigin& origin : stated) {
    if (!origin.claim.is_sure) continue;
    has_kernel = has_kernel || origin.claim.buffer == kernel;
    const auto [known, added] = by_writer.try_emplace(origin.writer_id, origin.claim.buffer);
    if (known->second != origin.claim.buffer) known->second = none;
  }
  std::vector<StringId> buffers;
  for (const StatedOrigin& origin : stated) {
    const auto known = by_writer.find(origin.writer_id);
    buffers.push_back(origin.claim.is_sure || claims_are_sure ? origin.claim.buffer
                      : has_kernel && origin.writer.pid == 0  ? kernel
                      : known != by_writer.end()              ? known->second
                                                              : none);
  }
  return buffers;
}

class OriginSettler {
 public:
  OriginSettler(Model& model, IdentityTracker& identity, std::span<const StatedOrigin> stated,
                bool claims_are_sure)
      : model_(model),
        identity_(identity),
        stated_(stated),
        buffers_(buffers_of(model, stated, claims_are_sure)),
        current_(stated.size(), none) {}

  void settle_rows(std::size_t end) {
    LogColumns& log = model_.log;
    for (; row_ < end; ++row_) {
      std::uint32_t& origin = log.origin[row_];
      origin = current_[origin] != none ? current_[origin] : add_origin(origin, log.ts[row_]);
      last_ts_[origin] = log.ts[row_];
    }
  }

  void name(const StatedName& stated) {
    const Timestamp ts = model_.log.ts[stated.row];
    Holder& holder = holders_[stated.pid];
    // The event log and the system log each tell of one start.
    constexpr Timestamp same_start = 5 * one_second;
    const bool is_told_again =
        holder.name == stated.name && holder.started != no_time && ts - holder.started < same_start;
    if (stated.starts && !is_told_again) {
      for (const std::uint32_t origin : holder.origins)
        identity_.die(model_.log.origins[std::exchange(current_[origin], none)].utid);
      identity_.end_process(stated.pid);
      holder = {.started = ts};
    }
    holder.name = stated.name;
    const Upid upid = identity_.process(stated.pid, stated.starts ? no_time : ts);
    model_.processes[upid].name = stated.name;
    if (stated.starts) unseen_.emplace_back(upid, ts);
  }

  void finish() {
    for (std::size_t origin = 0; origin < last_ts_.size(); ++origin) {
      if (const Utid utid = model_.log.origins[origin].utid; utid != none)
        identity_.extend_life(utid, last_ts_[origin]);
    }
    for (const auto& [upid, ts] : unseen_) {
      Process& process = model_.processes[upid];
      if (process.first_ts == no_time) process.first_ts = process.last_ts = ts;
    }
  }

 private:
  /// The process that has a pid now.
  struct Holder {
    Timestamp started = no_time;
    StringId name = none;
    /// As numbers of stated origins.
    std::vector<std::uint32_t> origins;
  };

  [[gnu::noinline]] std::uint32_t add_origin(std::uint32_t stated, Timestamp ts) {
    const Writer& writer = stated_[stated].writer;
    LogOrigin origin{none, model_.strings.intern({&writer.priority, 1}), writer.tag, buffers_[stated]};
    // The kernel's own lines have the ids 0, which are nobody's.
    if (writer.pid > 0) {
      origin.utid = identity_.app_thread(writer.pid, writer.tid > 0 ? writer.tid : unstated_tid, ts);
      holders_[writer.pid].origins.push_back(stated);
      StringId& name = model_.processes[identity_.process(writer.pid, ts)].name;
      if (name == none) name = writer.process;
    }
    model_.log.origins.push_back(origin);
    last_ts_.push_back(ts);
    return current_[stated] = static_cast<std::uint32_t>(last_ts_.size() - 1);
  }

  Model& model_;
  IdentityTracker& identity_;
  std::span<const StatedOrigin> stated_;
  const std::vector<StringId> buffers_;
  /// For each stated origin, the model's.
  std::vector<std::uint32_t> current_;
  std::vector<Timestamp> last_ts_;
  std::unordered_map<std::int32_t, Holder> holders_;
  /// Processes that were started, and may never write a line.
  std::vector<std::pair<Upid, Timestamp>> unseen_;
  std::size_t row_ = 0;
};

}  // namespace

void settle_origins(Model& model, IdentityTracker& identity, std::span<const StatedOrigin> stated,
                    std::span<const StatedName> names, bool claims_are_sure) {
  OriginSettler settler(model, identity, stated, claims_are_sure);
  for (const StatedName& name : names) {
    settler.settle_rows(name.row);
    settler.name(name);
  }
  settler.settle_rows(model.log.size());
  settler.finish();
}

}  // namespace zonetrace::trace::logcat
