#include "trace/analysis/selector.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/text/quantities.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/names.hpp"
#include "trace/model/wall_clock.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

Timestamp read_time(const Model& model, std::string_view flag, std::string_view typed) {
  std::string_view text = trim(typed);
  if (const auto clock = WallClock::of(model); clock && contains(text, ":")) {
    if (const auto ts = clock->parse(text)) return *ts;
    throw Failure(fmt::format("{} '{}' is not a time; write it as '{}', with or without the date", flag,
                              typed, clock->format(model.first_ts())),
                  ErrorKind::bad_argument);
  }
  const Timestamp origin = skip_prefix(text, "+") ? model.first_ts() : 0;
  const bool in_ticks = all_digits(text) && model.fact("time_unit") == "ticks";
  const auto length = in_ticks ? to_integer<Timestamp>(text) : text::parse_duration(text);
  if (!length || *length > std::numeric_limits<Timestamp>::max() - origin) {
    throw Failure(
        fmt::format("{} '{}' is not a time; write trace seconds (14186.69), nanoseconds (14186690000000ns) "
                    "or an offset from the start (+250ms)",
                    flag, typed),
        ErrorKind::bad_argument);
  }
  return origin + *length;
}

}  // namespace

Selector::Selector(const Model& model, const Filter& filter)
    : model_(model), filter_(filter), by_task_(!filter.threads.empty() || !filter.processes.empty()) {
  if (filter.from) from_ = read_time(model, "--from", *filter.from);
  if (filter.to) to_ = read_time(model, "--to", *filter.to);
  if (from_ > to_) {
    throw Failure(fmt::format("--from ({}) is later than --to ({})", text::format_timestamp(from_),
                              text::format_timestamp(to_)),
                  ErrorKind::bad_argument);
  }

  if (!filter.cpus.empty()) cpus_.resize(cpu_limit);
  for (const std::uint32_t cpu : filter.cpus) {
    if (cpu < cpu_limit) cpus_[cpu] = true;
  }
  if (!cpus_.empty() && std::ranges::none_of(model.cpus, [&](const Cpu& c) { return cpus_[c.id]; })) {
    note(model.cpus.empty() ? "this trace does not say on which CPU anything ran"
                            : fmt::format("no CPU matches --cpu; the trace has {}, numbered {} to {}",
                                          model.cpus.size(), model.cpus.front().id, model.cpus.back().id));
    something_matched_nothing_ = true;
  }

  if (!by_task_) return;
  std::vector<Named> threads;
  threads.reserve(model.threads.size());
  for (const Thread& thread : model.threads) threads.push_back({name_of(thread.name), thread.tid});
  threads_ = match(filter.threads, threads, "thread");
  std::vector<bool> without_process(model.threads.size(), filter.processes.empty());
  const std::vector<bool> named_processes = match_processes(without_process);
  processes_ = filter.threads.empty() ? named_processes : std::vector<bool>(model.processes.size());
  for (Utid utid = 0; utid < model.threads.size(); ++utid) {
    const Upid upid = model.threads[utid].upid;
    threads_[utid] = threads_[utid] && (upid == none ? without_process[utid] : named_processes[upid]);
    if (threads_[utid] && upid != none) processes_[upid] = true;
  }
}

bool Selector::ran_on_cpus(Utid utid, Interval span) const {
  if (cpus_.empty() || utid == none) return cpus_.empty();
  const SchedColumns& sched = model_.sched;
  if (!sched_on_cpus_) {
    sched_on_cpus_.emplace(sched.ts.size(), model_.threads.size(),
                           [&](RowId row) { return cpu_passes(sched.cpu[row]) ? sched.utid[row] : none; });
  }
  const Rows rows = (*sched_on_cpus_)[utid];
  const std::size_t begun = started_by(rows, sched.ts, std::max(span.from, span.to - 1));
  return begun > 0 && model_.reach_of(sched.ts[rows[begun - 1]], sched.dur[rows[begun - 1]]).to > span.from;
}

void Selector::note_no_match(const NamePattern& pattern, std::string_view what,
                             std::vector<std::string_view> names) {
  note(fmt::format("no {} matches '{}'{}", what, pattern.text(),
                   suggest_names(pattern.text(), std::move(names))));
  something_matched_nothing_ = true;
}

std::vector<bool> Selector::match_processes(std::vector<bool>& threads_without_process) {
  std::vector<bool> passes(model_.processes.size(), filter_.processes.empty());
  for (const std::string& typed : filter_.processes) {
    const NamePattern pattern(typed);
    std::vector<std::string_view> names;
    bool found = false;
    for (Upid upid = 0; upid < model_.processes.size(); ++upid) {
      const Process& process = model_.processes[upid];
      // People know a process by what `ps` or the timeline showed them: its full name, or its main thread's.
      const StringId main_name =
          process.main_thread == none ? none : model_.threads[process.main_thread].name;
      if (pattern.matches_task(process.pid, name_of(process.name)) ||
          pattern.matches_task(process.pid, name_of(main_name)))
        passes[upid] = found = true;
      if (process.name != none) names.push_back(model_.strings[process.name]);
    }
    std::int64_t lone_threads = 0;
    bool names_a_thread = false;
    for (Utid utid = 0; utid < model_.threads.size(); ++utid) {
      const Thread& thread = model_.threads[utid];
      if (thread.upid == none && thread.name != none) names.push_back(model_.strings[thread.name]);
      if (!pattern.matches_task(thread.tid, name_of(thread.name))) continue;
      names_a_thread = true;
      if (thread.upid != none) continue;
      threads_without_process[utid] = true;
      ++lone_threads;
    }
    if (lone_threads > 0) {
      note(fmt::format("--process '{}' matched {} whose process the trace does not name", typed,
                       text::format_count(lone_threads, "thread")));
    } else if (!found) {
      note_no_match(pattern, "process", names_a_thread ? std::vector<std::string_view>() : std::move(names));
      if (names_a_thread) notes_.back() += ", but a thread does: use --thread";
    }
  }
  return passes;
}

std::vector<bool> Selector::match(const std::vector<std::string>& patterns, const std::vector<Named>& things,
                                  std::string_view what) {
  std::vector<bool> passes(things.size(), patterns.empty());
  std::string scratch;
  for (const std::string& typed : patterns) {
    const NamePattern pattern(typed);
    std::vector<std::string_view> names;
    bool found = false;
    for (std::size_t i = 0; i < things.size(); ++i) {
      const auto& [name, id, by_base_name] = things[i];
      const bool matches = id ? pattern.matches_task(*id, name)
                              : name && (pattern.matches(*name) ||
                                         (by_base_name && pattern.matches(base_name(*name, scratch))));
      if (matches) passes[i] = found = true;
      if (!found && name) names.push_back(*name);
    }
    if (!found) note_no_match(pattern, what, std::move(names));
  }
  return passes;
}

std::vector<std::string> Selector::notes(bool no_rows) const {
  std::vector<std::string> all = notes_;
  if (no_rows && !something_matched_nothing_) {
    all.emplace_back("no row matches the filters");
    if (filter_.from || filter_.to) {
      all.back() +=
          fmt::format("; the trace runs from {} to {}, and +1s counts from its start",
                      text::format_timestamp(model_.first_ts()), text::format_timestamp(model_.last_ts()));
    }
  }
  return all;
}

}  // namespace zonetrace::trace
