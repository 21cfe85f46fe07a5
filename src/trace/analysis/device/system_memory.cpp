#include "trace/analysis/device/system_memory.hpp"

#include <fmt/core.h>

#include "runtime/text/quantities.hpp"

namespace zonetrace::trace {

SystemMemory::SystemMemory(const Model& model)
    : model_(model), readings_(device_readings(model, [](std::string_view name) {
        return name == "MemTotal" || name == "MemAvailable" || name == "psi.mem.some" || name == "pswpin" ||
               name == "pswpout";
      })) {}

Rows SystemMemory::readings(std::string_view name) const {
  const auto found = readings_.find(name);
  return found == readings_.end() ? Rows() : found->second;
}

std::vector<SystemMemory::Stall> SystemMemory::stalls_in(Interval span) const {
  const CounterColumns& counters = model_.counters;
  const Rows rows = readings_in(model_, readings("psi.mem.some"), span);
  std::vector<Stall> stalls;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const Interval between{counters.ts[rows[i - 1]], counters.ts[rows[i]]};
    const std::int64_t before = counters.value[rows[i - 1]];
    if (before >= 0 && counters.value[rows[i]] > before)
      stalls.push_back({between, std::min(counters.value[rows[i]] - before, between.length())});
  }
  return stalls;
}

std::string SystemMemory::describe_available(Interval span) const {
  // A short span has no poll of its own, and one that lies far off says nothing of it.
  constexpr std::int64_t nearby = 1'000'000'000;
  Rows rows = readings_in(model_, readings("MemAvailable"), span);
  if (rows.empty()) {
    rows = readings_in(model_, readings("MemAvailable"), {span.from - nearby, span.from});
    if (rows.empty()) return "";
    rows = rows.last(1);
  }
  const auto value = [&](RowId row) { return model_.counters.value[row]; };
  const Rows totals = readings("MemTotal");
  return fmt::format("{}{} was available{}", text::format_bytes(value(std::ranges::min(rows, {}, value))),
                     totals.empty() ? "" : " of " + text::format_bytes(value(totals.front())),
                     rows.size() > 1 ? " at the least" : "");
}

std::string SystemMemory::describe_stalls(Interval span) const {
  const auto stalled = increase_in(model_, readings("psi.mem.some"), span);
  if (!stalled) return "";
  if (stalled->amount == 0) return "no thread was stalled for memory";
  return fmt::format("threads were stalled for memory for {} of {}",
                     text::format_duration(std::min(stalled->amount, stalled->dur)),
                     text::format_duration(stalled->dur));
}

std::string SystemMemory::describe_swapping(Interval span) const {
  const auto in = increase_in(model_, readings("pswpin"), span);
  const auto out = increase_in(model_, readings("pswpout"), span);
  if (!in || (in->amount == 0 && (!out || out->amount == 0))) return "";
  return fmt::format("{} {} swapped in{}", text::format_count(in->amount, "page"),
                     in->amount == 1 ? "was" : "were",
                     out ? fmt::format(" and {} out", text::format_count(out->amount)) : "");
}

}  // namespace zonetrace::trace
