#include <cmath>
#include <map>

#include "cli/probe/views/cpu_views.hpp"
#include "cli/probe/views/monitor_views.hpp"

namespace zonetrace::cli::probe {
namespace {

/// The counters are not finer than this.
Value hundredths(std::optional<double> value) {
  return value ? Value(std::round(*value * 100) / 100) : Value();
}

Value whole(std::optional<double> value) { return value ? Value(std::llround(*value)) : Value(); }

void append_usage(std::vector<Value>& row, const std::optional<cpu::Usage>& reading) {
  const cpu::Usage u = reading.value_or(cpu::Usage());
  for (const auto share : std::initializer_list<std::optional<double>>{u.busy, u.user, u.kernel, u.idle,
                                                                       u.iowait, u.irq, u.steal}) {
    row.push_back(reading ? hundredths(share) : Value());
  }
}

std::optional<cpu::CoreClass> class_of(const cpu::Info& info, std::optional<int> id) {
  const cpu::Cpu* found = info.find(id.value_or(-1));
  return found != nullptr ? found->core_class : std::nullopt;
}

}  // namespace

std::vector<CpuReading> readings_by_cpu(const cpu::Info& info, const Reading& reading) {
  std::map<int, CpuReading> by_id;
  for (const cpu::Cpu& one : info.cpus) by_id[one.id].online = one.online;
  for (const cpu::CpuClock& clock : reading.sensors.clocks) by_id[clock.cpu].clock = clock;
  for (std::size_t i = 0; reading.usage && i < reading.usage->cpus.size(); ++i) {
    const cpu::CpuUsage& one = reading.usage->cpus[i];
    by_id[one.cpu].online = one.online;
    by_id[one.cpu].usage = one.usage;
  }
  std::vector<CpuReading> readings;
  for (auto& [id, one] : by_id) {
    one.cpu = id;
    one.core_class = class_of(info, id);
    readings.push_back(one);
  }
  return readings;
}

Table usage_table(const cpu::Info& info, const Reading& reading) {
  std::vector<Column> columns = {{"ts", Unit::timestamp}, {"cpu"}, {"class"}, {"online"}};
  for (const char* name : {"busy", "user", "kernel", "idle", "iowait", "irq", "steal"})
    columns.push_back({name, Unit::percent});
  for (const char* name : {"khz", "capped_khz", "celsius", "throttled", "context_switches", "interrupts",
                           "system_calls", "page_faults", "read_bytes", "written_bytes", "runnable_threads",
                           "available_bytes", "committed_bytes"}) {
    columns.push_back({name});
  }
  const std::size_t first_gpu_column = columns.size();
  columns.insert(columns.end(),
                 {{"gpu_busy", Unit::percent}, {"gpu_khz"}, {"gpu_read_bytes"}, {"gpu_written_bytes"}});
  TableBuilder rows(columns);

  std::vector<Value> row = {reading.ts, {}, {}, {}};
  append_usage(row, reading.usage ? reading.usage->total : std::nullopt);
  const auto& temperatures = reading.sensors.temperatures;
  row.insert(row.end(), {{},
                         {},
                         temperatures.empty() ? Value() : hundredths(temperatures.front().celsius),
                         reading.sensors.throttled});
  if (reading.usage) {
    const cpu::SystemCounters& s = reading.usage->system;
    row.insert(row.end(), {whole(s.context_switches), whole(s.interrupts), whole(s.system_calls),
                           whole(s.page_faults), whole(s.read_bytes), whole(s.written_bytes),
                           s.runnable_threads, s.available_bytes, s.committed_bytes});
  }
  row.resize(first_gpu_column);
  const GpuReading gpu = reading.gpu.value_or(GpuReading());
  row.insert(row.end(), {hundredths(gpu.busy), gpu.hertz ? whole(*gpu.hertz / 1000) : Value(),
                         whole(gpu.read_bytes), whole(gpu.written_bytes)});
  rows.add_row(row);

  for (const CpuReading& one : readings_by_cpu(info, reading)) {
    row = {reading.ts, one.cpu, class_value(one.core_class), one.online};
    append_usage(row, one.usage);
    row.insert(row.end(), {one.clock.khz, one.clock.capped_khz});
    row.resize(columns.size());
    rows.add_row(row);
  }
  return std::move(rows).finish();
}

Table thread_table(const cpu::Info& info, const Reading& reading) {
  TableBuilder rows({{"ts", Unit::timestamp},
                     {"pid"},
                     {"tid"},
                     {"name"},
                     {"busy", Unit::percent},
                     {"user", Unit::percent},
                     {"kernel", Unit::percent},
                     {"cpu"},
                     {"class"}});
  if (!reading.process) return std::move(rows).finish();
  const cpu::ProcessSample& process = *reading.process;
  const auto add = [&](const Value& tid, const std::string& name, std::optional<cpu::TaskUsage> usage,
                       std::optional<int> last_cpu) {
    const auto share = [&](double cpu::TaskUsage::*member) {
      return usage ? hundredths(*usage.*member) : Value();
    };
    rows.add_row({reading.ts, process.pid, tid, text_or_null(name), share(&cpu::TaskUsage::busy),
                  share(&cpu::TaskUsage::user), share(&cpu::TaskUsage::kernel), last_cpu,
                  class_value(class_of(info, last_cpu))});
  };
  add({}, process.name, process.usage, std::nullopt);
  for (const cpu::ThreadUsage& thread : process.threads)
    add(thread.tid, thread.name, thread.usage, thread.cpu);
  return std::move(rows).finish();
}

Table for_people(const Table& rows) {
  using Names = std::vector<std::string>;
  const bool threads = rows.find_column("tid").has_value();
  const Names names =
      threads ? Names{"ts", "tid", "name", "busy", "user", "kernel", "cpu", "class"}
              : Names{"ts",    "cpu", "class",      "busy",    "user",      "kernel",   "iowait", "irq",
                      "steal", "khz", "capped_khz", "celsius", "throttled", "gpu_busy", "gpu_khz"};
  const Table chosen = *rows.with_columns(names);
  TableBuilder shown(chosen.columns());
  for (std::size_t row = 0; row < chosen.row_count(); ++row) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      shown.add_cell(row == 0 && column == 1 ? Cell("all") : chosen.at(row, column).cell());
    }
  }
  return without_empty_columns(std::move(shown).finish(), "busy");
}

}  // namespace zonetrace::cli::probe
