#include "trace/import/builder/identity_tracker.hpp"

#include "trace/model/names.hpp"

namespace zonetrace::trace {
namespace {

void widen_life(Process& process, Timestamp first, Timestamp last) {
  process.first_ts = process.first_ts == no_time ? first : std::min(process.first_ts, first);
  process.last_ts = std::max(process.last_ts, last);
}

}  // namespace

Utid IdentityTracker::add(std::int32_t tid, Timestamp ts) {
  const auto utid = static_cast<Utid>(known_.size());
  known_.push_back({.first_ts = ts, .last_ts = ts, .tid = tid});
  const Utid earlier = utids_.put(tid, utid);
  recent(tid) = {};
  // An id is only given out again once the process that it named is gone too.
  const Upid namesake = upids_.find(tid);
  if (namesake != none && earlier != none && known_[earlier].upid == namesake) {
    upids_.take(tid);
  } else {
    bind(utid, namesake, Evidence::hint);
  }
  for (const RowId row : {awaited_threads_.take(tid), awaited_processes_.take(tid)}) {
    if (row != none) apply_listed(utid, std::exchange(awaited_[row], {no_id, no_id, none}));
  }
  return utid;
}

Utid IdentityTracker::look_up_living(Task task, CpuId cpu, Timestamp ts) {
  const Utid utid = task.tid == 0 ? idle_[cpu] : utids_.find(task.tid);
  if (utid != none && !known_[utid].ended) return utid;
  if (task.tid == 0) return add_idle(cpu, ts);
  // A thread that sleeps while it exits is already shown as dead, and some kernels' "parked" reads the same.
  if (utid == none || known_[utid].freed || task.name == none || task.name != known_[utid].payload_name)
    return add(task.tid, ts);
  known_[utid].ended = false;
  return utid;
}

void IdentityTracker::list(const ListedTask& task) {
  const std::int32_t id = task.tid == no_id ? task.pid : task.tid;
  if (const Utid utid = utids_.find(id); utid != none && !known_[utid].ended) return apply_listed(utid, task);
  auto& rows = task.tid == no_id ? awaited_processes_ : awaited_threads_;
  if (const RowId row = rows.find(id); row != none) {
    awaited_[row] = task;
  } else {
    rows.put(id, static_cast<RowId>(awaited_.size()));
    awaited_.push_back(task);
  }
}

void IdentityTracker::apply_listed(Utid utid, const ListedTask& task) {
  if (known_[utid].evidence < Evidence::listing) bind(utid, process(task.pid, no_time), Evidence::listing);
  if (task.name == none) return;
  if (task.tid != no_id) {
    known_[utid].listed_name = task.name;
  } else if (const Upid upid = upids_.find(task.pid); upid != none) {
    model_.processes[upid].name = task.name;
  }
}

Utid IdentityTracker::add_idle(CpuId cpu, Timestamp ts) {
  known_.push_back({.first_ts = ts,
                    .last_ts = ts,
                    .tid = 0,
                    .payload_name = model_.strings.intern("swapper/" + std::to_string(cpu)),
                    .evidence = Evidence::creation,
                    .idle = true});
  return idle_[cpu] = static_cast<Utid>(known_.size() - 1);
}

Utid IdentityTracker::reconsider_emitter(const Event& event, Utid utid) {
  if (event.tgid > 0 && event.tgid != known_[utid].last_tgid) {
    const bool contradicts = known_[utid].evidence == Evidence::tgid_column &&
                             model_.processes[known_[utid].upid].pid != event.tgid;
    if (contradicts) utid = add(event.task.tid, event.ts);
    if (known_[utid].evidence < Evidence::tgid_column) {
      bind(utid, process(event.tgid, event.ts), Evidence::tgid_column);
    }
  }
  Known& known = known_[utid];
  known.last_tgid = event.tgid;
  if (event.task.name != none && event.task.name != known.column_name) {
    known.column_name = event.task.name;
    if (known.payload_name == none)
      known.irq_thread = model_.strings.read_locked(event.task.name).starts_with("irq/");
  }
  return utid;
}

void IdentityTracker::set_payload_name(Utid utid, StringId name) {
  if (name == none) return;
  known_[utid].payload_name = name;
  known_[utid].irq_thread = model_.strings.read_locked(name).starts_with("irq/");
}

Upid IdentityTracker::app_process(std::int32_t pid, Timestamp ts) {
  if (pid == no_id) return none;
  Upid upid = upids_.find(pid);
  if (upid == none) {
    upid = static_cast<Upid>(model_.processes.size());
    model_.processes.push_back({.pid = pid});
    upids_.put(pid, upid);
    const Utid main_thread = utids_.find(pid);
    if (main_thread != none && !known_[main_thread].ended) bind(main_thread, upid, Evidence::hint);
  }
  if (ts != no_time) widen_life(model_.processes[upid], ts, ts);
  return upid;
}

Utid IdentityTracker::app_thread(std::int32_t pid, std::int32_t tid, Timestamp ts) {
  Utid utid = app_utids_.find(thread_key(pid, tid));
  if (utid == none || known_[utid].ended) {
    utid = tid > 0 ? utids_.find(tid) : none;
    const bool alive = utid != none && !known_[utid].ended;
    const bool strangers = alive && pid != no_id && known_[utid].evidence > Evidence::hint &&
                           model_.processes[known_[utid].upid].pid != pid;
    if (strangers || tid <= 0) {
      utid = static_cast<Utid>(known_.size());
      known_.push_back({.first_ts = ts, .last_ts = ts, .tid = tid});
    } else if (!alive) {
      utid = add(tid, ts);
    }
    bind(utid, app_process(pid, ts), Evidence::creation);
    app_utids_.put(thread_key(pid, tid), utid);
  }
  known_[utid].last_ts = ts;
  return utid;
}

void IdentityTracker::bind(Utid utid, Upid upid, Evidence evidence) {
  Known& known = known_[utid];
  if (upid == none || evidence <= known.evidence) return;
  known.upid = upid;
  known.evidence = evidence;
}

// Samples and a program's own events are on other clocks, which drift from the kernel's between snapshots.
bool IdentityTracker::is_ahead_of_its_creation(const Known& known, Timestamp ts) {
  constexpr std::int64_t most_drift = 10'000'000;
  return known.evidence == Evidence::creation && !known.created && !known.ended &&
         known.payload_name == none && ts - known.first_ts < most_drift;
}

Utid IdentityTracker::create(const event::NewTask& task, Utid parent, Timestamp ts) {
  using Kind = event::NewTask::Kind;
  const std::int32_t tid = task.task.tid;
  if (tid <= 0) return none;
  if (const Utid last = utids_.find(tid); task.kind == Kind::either && last != none) {
    if (std::exchange(known_[last].newborn, false)) return none;
  }
  Utid utid = utids_.find(tid);
  if (utid == none || !is_ahead_of_its_creation(known_[utid], ts)) {
    upids_.take(tid);
    utid = add(tid, ts);
  }
  set_payload_name(utid, task.task.name);
  known_[utid].created = true;
  known_[utid].newborn = task.kind != Kind::either;
  if (task.kind == Kind::process) {
    bind(utid, process(tid, ts), Evidence::creation);
  } else if (task.kind == Kind::thread && !is_idle(parent)) {
    const Evidence evidence = known_[parent].evidence;
    bind(utid, known_[parent].upid, evidence == Evidence::tgid_column ? Evidence::creation : evidence);
    known_[utid].sibling = parent;
  }
  return utid;
}

Utid IdentityTracker::named_as_process(Task task, CpuId cpu, Timestamp ts) {
  Utid utid = utids_.find(task.tid);
  if (utid == none || known_[utid].freed) utid = named(task, cpu, ts);
  known_[utid].named_as_process = true;
  return utid;
}

void IdentityTracker::release(Task task, CpuId cpu, Timestamp ts) {
  if (task.tid <= 0) return;
  Utid utid = utids_.find(task.tid);
  if (utid == none) utid = named(task, cpu, ts);
  Known& known = known_[utid];
  known.last_ts = ts;
  known.ended = known.freed = true;
  if (known.payload_name == none) set_payload_name(utid, task.name);
  if (known.upid != none && known.upid == upids_.find(task.tid)) upids_.take(task.tid);
}

// A listing names hundreds of tasks that never ran, and those get no row. A listed process's name waits in
// its row for process_name().
void IdentityTracker::apply_listing(std::span<const ListedTask> listing) {
  for (const ListedTask& listed : listing) {
    const Utid utid = utids_.find(listed.tid == no_id ? listed.pid : listed.tid);
    if (utid != none && !known_[utid].ended) apply_listed(utid, listed);
  }
  for (const ListedTask& listed : listing) {
    const Upid upid = upids_.find(listed.pid);
    if (upid == none || listed.name == none) continue;
    StringId& name = model_.processes[upid].name;
    if (listed.tid == no_id || (listed.tid == listed.pid && name == none)) name = listed.name;
  }
}

StringId IdentityTracker::process_name(const Process& process) const {
  if (process.main_thread == none) return process.name;
  const Known& main = known_[process.main_thread];
  const StringId own = model_.threads[process.main_thread].name;
  if (own == none) return process.name;
  const auto lengthens = [&](StringId name) {
    return name != none && is_cut_from(model_.strings[own], model_.strings[name]);
  };
  // A listing may date from before a pooled process became an app.
  if (process.name != none && (!main.renamed || lengthens(process.name))) return process.name;
  return lengthens(main.column_name) ? main.column_name : own;
}

void IdentityTracker::apply_stated_names() {
  for (const ListedTask& task : stated_) {
    if (task.tid == no_id) {
      if (const Upid upid = upids_.find(task.pid); upid != none) model_.processes[upid].name = task.name;
      continue;
    }
    Utid utid = app_utids_.find(thread_key(task.pid, task.tid));
    if (utid == none && (utid = utids_.find(task.tid)) != none) {
      const Upid upid = known_[utid].upid;
      if (upid != none && model_.processes[upid].pid != task.pid) continue;
    }
    if (utid != none) model_.threads[utid].name = task.name;
  }
}

void IdentityTracker::finish(std::span<const ListedTask> listing) {
  apply_listing(awaited_);
  apply_listing(listing);
  // The command's first thread renames itself when it starts the program, and creates the others.
  const bool one_command = model_.fact("scope") == "command";

  // A creator comes before its threads, so one pass in each direction reaches a whole family.
  for (Utid utid = static_cast<Utid>(known_.size()); utid-- > 0;) {
    if (known_[utid].sibling != none) bind(known_[utid].sibling, known_[utid].upid, Evidence::hint);
  }
  for (Utid utid = 0; utid < known_.size(); ++utid) {
    Known& known = known_[utid];
    known.last_ts = std::max(known.last_ts, known.app_last_ts);
    if (known.sibling != none) bind(utid, known_[known.sibling].upid, Evidence::hint);
    if (known.named_as_process) suggest_process(utid, known.tid, no_time);
    StringId name = known.payload_name;
    if (name == none) name = known.listed_name != none ? known.listed_name : known.column_name;
    model_.threads.push_back({known.tid, name, known.upid, known.first_ts, known.last_ts, 0, known.created,
                              one_command && !known.created && !known.renamed, known.idle, known.restated,
                              known.lost_cpu});
    if (known.upid == none) continue;
    Process& process = model_.processes[known.upid];
    widen_life(process, known.first_ts, known.last_ts);
    if (known.tid == process.pid) process.main_thread = utid;
  }
  for (Process& process : model_.processes) process.name = process_name(process);
  apply_stated_names();
}

}  // namespace zonetrace::trace
