#include "trace/analysis/why/explainer.hpp"

#include "trace/analysis/why/state_reasons.hpp"
#include "trace/model/contention_marker.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

std::uint32_t owner_tid_in(std::string_view name) {
  const auto marker = parse_contention_marker(name);
  return marker ? static_cast<std::uint32_t>(marker->owner_id) : 0;
}

struct InnermostSlice {
  Timestamp from;
  RowId slice;
};

std::vector<InnermostSlice> innermost_slices(const Model& m, Rows slices) {
  std::vector<InnermostSlice> changes{{m.first_ts(), none}};
  std::vector<std::pair<Timestamp, RowId>> open;
  const auto close_by = [&](Timestamp time) {
    while (!open.empty() && open.back().first <= time) {
      const Timestamp end = open.back().first;
      open.pop_back();
      changes.push_back({end, open.empty() ? none : open.back().second});
    }
  };
  for (const RowId slice : slices) {
    const Interval span = reach_of_slice(m, slice);
    close_by(span.from);
    open.emplace_back(open.empty() ? span.to : std::min(span.to, open.back().first), slice);
    changes.push_back({span.from, slice});
  }
  close_by(m.last_ts());
  return changes;
}

}  // namespace

/// What is looked up to explain any thread.
struct Explainer::Index {
  explicit Index(const Model& m) : model(m) {
    for (StringId name = 0; name < m.strings.size(); ++name) {
      const std::uint32_t tid = owner_tid_in(m.strings[name]);
      if (tid == 0) continue;
      owner_tids.put(name, tid);
      if (!threads_by_tid.empty()) continue;
      for (Utid utid = 0; utid < m.threads.size(); ++utid)
        threads_by_tid[{m.threads[utid].tid, m.threads[utid].last_ts}] = utid;
    }
  }

  // The slice for a monitor holds one for the lock beneath it, which may not know the owner.
  Utid lock_owner(RowId slice) const {
    if (slice == none || threads_by_tid.empty()) return none;
    std::uint32_t tid = owner_tids.find(model.slices.name[slice]);
    const RowId parent = model.slices.parent[slice];
    if (tid == none && parent != none) tid = owner_tids.find(model.slices.name[parent]);
    if (tid == none) return none;
    const auto owner = threads_by_tid.lower_bound({static_cast<std::int32_t>(tid), model.slices.ts[slice]});
    if (owner == threads_by_tid.end() || owner->first.first != static_cast<std::int32_t>(tid)) return none;
    // Some releases print the runtime's own number for the owner, which as a tid is a stranger's.
    const Upid waiter_process = model.process_of(model.slice_track(slice));
    const Upid owner_process = model.process_of(owner->second);
    const std::string_view marker = model.strings[model.slices.name[slice]];
    const StringId name = model.threads[owner->second].name;
    const bool related = owner_process == waiter_process ||
                         (owner_process == none && (marker.starts_with("Lock ") ||
                                                    (name != none && contains(marker, model.strings[name]))));
    return related ? owner->second : none;
  }

  const Model& model;
  StateReasons state_reasons{model};
  RowsByKey slices = slices_by_thread(model, SliceKind::thread, [](RowId) { return true; });
  /// By a slice's name.
  FlatMap<StringId> owner_tids;
  /// Empty unless some slice names a lock's owner.
  std::map<std::pair<std::int32_t, Timestamp>, Utid> threads_by_tid;
};

Explainer::Explainer(const Model& m)
    : model_(m),
      base_names_(m.base_names()),
      index_(std::make_shared<Index>(m)),
      segments_(m.threads.size()),
      pieces_added_(m.threads.size()) {}

ReasonId Explainer::intern(const Reason& reason) {
  ReasonId id = reason_ids_.find(reason);
  if (id == none) {
    id = static_cast<ReasonId>(reasons_.size());
    reasons_.push_back(reason);
    descriptions_.push_back(describe(model_, reason));
    reason_ids_.put(reason, id);
  }
  return id;
}

std::span<const Segment> Explainer::segments(Utid utid) {
  std::vector<Segment>& segments = segments_[utid];
  if (!segments.empty()) return segments;
  index_->state_reasons.stretches_of(utid, stretches_);
  const std::vector<InnermostSlice> changes = innermost_slices(model_, index_->slices[utid]);
  segments.reserve(stretches_.size() + changes.size());
  ReasonId plain_reason = none;
  std::size_t stretch = 0;
  std::size_t change = 0;
  for (Timestamp now = model_.first_ts();;) {
    for (; stretch + 1 < stretches_.size() && stretches_[stretch + 1].ts <= now; plain_reason = none)
      ++stretch;
    while (change + 1 < changes.size() && changes[change + 1].from <= now) ++change;

    const Stretch& current = stretches_[stretch];
    if (plain_reason == none) plain_reason = intern(current.reason);
    segments.push_back({now, plain_reason, changes[change].slice, current.khz, current.contended_cpu});
    const Utid owner =
        current.reason.cause == Cause::sleeping ? index_->lock_owner(changes[change].slice) : none;
    if (owner != none) {
      Reason on_lock = current.reason;
      on_lock.wait_for(Link::lock, owner);
      segments.back().reason = intern(on_lock);
    }

    if (stretch + 1 == stretches_.size() && change + 1 == changes.size()) return segments;
    now = std::min(stretch + 1 < stretches_.size() ? stretches_[stretch + 1].ts : INT64_MAX,
                   change + 1 < changes.size() ? changes[change + 1].from : INT64_MAX);
  }
}

std::vector<std::pair<Segment, Interval>> Explainer::split_by_holder(const Segment& wait, Interval part) {
  std::vector<Stretch> holders = index_->state_reasons.holders_of(wait.contended_cpu, part);
  for (Stretch& holder : holders) holder.reason.in_reclaim = reason(wait.reason).in_reclaim;
  std::vector<std::pair<Segment, Interval>> parts;
  for (std::size_t i = 0; i < holders.size(); ++i) {
    const Interval held = part.within({holders[i].ts, i + 1 < holders.size() ? holders[i + 1].ts : part.to});
    if (held.length() > 0 || part.length() == 0)
      parts.emplace_back(Segment{held.from, intern(holders[i].reason), wait.slice, 0}, held);
  }
  return parts;
}

std::size_t Explainer::count_parts(Utid utid, Interval span) {
  const std::span<const Segment> all = segments(utid);
  const auto holders_by = [&](const Segment& segment, Timestamp ts) -> std::size_t {
    if (segment.contended_cpu == none) return 0;
    return index_->state_reasons.switches_by(segment.contended_cpu, ts) -
           index_->state_reasons.switches_by(segment.contended_cpu, segment.ts);
  };
  std::vector<std::size_t>& before = parts_before_[utid];
  for (std::size_t i = before.size(); i < all.size(); ++i)
    before.push_back(i == 0 ? 0 : before.back() + 1 + holders_by(all[i - 1], all[i].ts));
  const auto parts_by = [&](Timestamp ts) {
    const std::size_t at = segment_at(all, ts);
    return before[at] + holders_by(all[at], ts);
  };
  return parts_by(std::max(span.from, span.to)) - parts_by(span.from);
}

const std::vector<Share>& Explainer::explain(const Subject& subject) {
  if (subject.utid != none) return explain(subject.utid, {&subject.span, 1});
  const std::uint32_t cpu = model_.slice_track(subject.slice).cpu;
  Reason reason;
  if (!model_.slices.dur[subject.slice].is_known()) {
    reason = {cpu == none ? &circumstances::end_unknown : &circumstances::events_lost};
  } else if (cpu != none) {
    reason = {.circumstance = &circumstances::in_interrupt, .cause = Cause::running, .cpu = cpu};
  }
  return shares_ = {{subject.span.length(), intern(reason), none, 0}};
}

std::string_view Explainer::detail(const Share& share, RowId subject, std::string& scratch) const {
  scratch = descriptions_[share.reason];
  if (share.mean_khz != 0) {
    const std::uint32_t hundredths = (share.mean_khz + 5000) / 10'000;
    scratch.append(" at ").append(std::to_string(hundredths / 100));
    scratch
        .append(
            {'.', static_cast<char>('0' + hundredths / 10 % 10), static_cast<char>('0' + hundredths % 10)})
        .append(" GHz");
  }
  // A slice of no length is not innermost at any time, and would be said to fall in its neighbour.
  if (share.slice == none || share.slice == subject || share.dur == 0) return scratch;
  scratch.append("; in ").append(base_names().of(share.slice));
  const RowId parent = model_.slices.parent[share.slice];
  if (parent != none && parent != subject) scratch.append(", inside ").append(base_names().of(parent));
  return scratch;
}

}  // namespace zonetrace::trace
