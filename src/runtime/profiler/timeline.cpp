#include "runtime/profiler/timeline.hpp"

#include <algorithm>

#include "runtime/text/escape.hpp"

namespace zonetrace::zones {
namespace {

/// Stacks and tracks are shown as threads, with ids above any that Linux gives out.
constexpr std::int64_t first_invented_id = 1'000'000'000;

void append_microseconds(std::string& out, std::int64_t nanoseconds) {
  nanoseconds = std::max<std::int64_t>(nanoseconds, 0);
  out.append(std::to_string(nanoseconds / 1000)).append(".");
  out.append(std::to_string(1000 + nanoseconds % 1000), 1, 3);
}

/// As annotations, by which `diff` tells a busy machine from a slow program.
std::string load_facts(const Timeline& timeline, std::optional<std::int64_t> cpu_time) {
  std::string waits;
  for (const TimelineRow& row : timeline) {
    if (row.zones.empty() || !row.cpu_wait) continue;
    for (const std::int64_t number : {row.thread_id, row.cpu_wait->observed, row.cpu_wait->waiting})
      waits.append(waits.empty() ? "" : " ").append(std::to_string(number));
  }
  if (waits.empty()) return "";
  return "# zonetrace fact: cpu_waits=" + waits + "\n" +
         (cpu_time ? "# zonetrace fact: cpu_time=" + std::to_string(*cpu_time) + "\n" : "");
}

}  // namespace

std::string chrome_json(Timeline timeline, std::int64_t process_id, std::optional<std::int64_t> cpu_time) {
  std::string out = R"({"displayTimeUnit":"ms","traceEvents":[)";
  std::int64_t invented_id = first_invented_id;
  for (TimelineRow& row : timeline) {
    if (row.zones.empty()) continue;
    const std::string place = R"("pid":)" + std::to_string(process_id) + R"(,"tid":)" +
                              std::to_string(row.thread_id != 0 ? row.thread_id : invented_id++);
    out.append(out.back() == '[' ? "\n" : ",\n").append(R"({"ph":"M","name":"thread_name",)").append(place);
    out += R"(,"args":{"name":)";
    text::append_json_string(out, row.name);
    out += "}}";

    // Viewers nest in file order, so a parent goes before a child with the very same times.
    std::reverse(row.zones.begin(), row.zones.end());
    std::stable_sort(row.zones.begin(), row.zones.end(), [](const TimelineZone& a, const TimelineZone& b) {
      return a.start != b.start ? a.start < b.start : a.end > b.end;
    });
    for (const TimelineZone& zone : row.zones) {
      out += ",\n{\"ph\":\"X\",\"name\":";
      text::append_json_string(out, zone.name);
      out.append(",").append(place).append(R"(,"ts":)");
      append_microseconds(out, zone.start);
      out += R"(,"dur":)";
      append_microseconds(out, zone.end - zone.start);
      out += zone.is_open ? R"(,"args":{"open":true}})" : "}";
    }
  }
  out += "\n]";
  text::append_json_string(out += R"(,"metadata":{"zonetrace":)",
                           "# zonetrace fact: clock=mono\n" + load_facts(timeline, cpu_time));
  out += '}';
  return out += "}\n";
}

}  // namespace zonetrace::zones
