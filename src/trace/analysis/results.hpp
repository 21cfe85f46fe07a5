#pragma once

#include <string>
#include <vector>

#include "trace/tables/schema.hpp"

// What the analyses make the cells of their tables with.
namespace zonetrace::trace {

inline Value id_or_null(std::uint32_t id) { return id == none ? Value() : id; }
inline Value text_or_null(const Model& m, StringId id) { return id == none ? Value() : m.strings[id]; }

/// A negative tid stands for one that the trace does not give.
inline Value tid_of(const Model& m, Utid utid) {
  return utid == none || m.threads[utid].tid < 0 ? Value() : m.threads[utid].tid;
}
inline Value pid_of(const Model& m, Upid upid) { return upid == none ? Value() : m.processes[upid].pid; }
inline Value thread_name_of(const Model& m, Utid utid) {
  return utid == none ? Value() : text_or_null(m, m.threads[utid].name);
}
inline Value process_name_of(const Model& m, Upid upid) {
  return upid == none ? Value() : text_or_null(m, m.processes[upid].name);
}

/// By nearest rank.
template <class T>
const T& at_percentile(const std::vector<T>& sorted, std::size_t percent) {
  return sorted[(sorted.size() * percent + 99) / 100 - 1];
}

inline Table with_notes(Table table, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) table.add_note(note);
  return table;
}

}  // namespace zonetrace::trace
