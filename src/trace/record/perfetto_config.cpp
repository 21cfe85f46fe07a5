// Perfetto refuses a text configuration with any field or enum value that its release does not know, so each
// is one that Android 10's perfetto_config.proto has, or else is held back by the API level. It passes over a
// data source or a kernel event that the phone lacks.
#include "trace/record/perfetto_config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "trace/model/words.hpp"
#include "trace/record/presets.hpp"

namespace zonetrace::record {
namespace {

constexpr int android_11 = 30;
constexpr int android_12 = 31;

/// `FIELD: WORD` for each of the words.
std::string repeated(std::string_view field, std::string_view words, std::string_view quote = "") {
  std::string fields;
  while (!words.empty()) fields += fmt::format(" {0}: {1}{2}{1}", field, quote, trace::take_word(words));
  return fields;
}

std::string data_source(std::string_view name, const std::string& settings = "") {
  return fmt::format(" data_sources {{ config {{ name: \"{}\" {} }} }}", name, settings);
}

std::string ftrace_source(const Phone& phone, const Request& request) {
  std::string ftrace = fmt::format("buffer_size_kb: {}", request.buffer_kb.value_or(8192));
  for (const std::string& category : phone.categories)
    ftrace += repeated("atrace_categories", category, "\"");
  for (const std::string& app : request.apps) ftrace += repeated("atrace_apps", app, "\"");
  if (phone.categories.contains("sched")) {
    ftrace += repeated("ftrace_events",
                       "sched/sched_waking sched/sched_wakeup_new sched/sched_process_exit "
                       "sched/sched_process_free task/task_newtask task/task_rename",
                       "\"");
  }
  for (const Preset& preset : extra_presets) {
    if (request.has_preset(preset.name) && preset.events_on_phone)
      ftrace += repeated("ftrace_events", preset.events, "\"");
  }
  if (phone.api_level >= android_11) ftrace += " compact_sched { enabled: true }";
  if (phone.api_level >= android_12) ftrace += " symbolize_ksyms: true";
  return data_source("linux.ftrace", "ftrace_config { " + ftrace + " }");
}

std::string memory_sources(const Request& request) {
  // To read /proc for every process takes time from what is recorded.
  const int period_ms = request.has_preset("memory") ? 250 : 1000;
  return data_source(
             "linux.process_stats",
             fmt::format(
                 "process_stats_config {{ scan_all_processes_on_start: true proc_stats_poll_ms: {} }}",
                 period_ms)) +
         data_source(
             "linux.sys_stats",
             fmt::format("sys_stats_config {{ meminfo_period_ms: {0}{1} vmstat_period_ms: {0}{2} }}",
                         period_ms,
                         repeated("meminfo_counters",
                                  "MEMINFO_MEM_TOTAL MEMINFO_MEM_FREE MEMINFO_MEM_AVAILABLE MEMINFO_CACHED "
                                  "MEMINFO_SWAP_TOTAL MEMINFO_SWAP_FREE"),
                         repeated("vmstat_counters", "VMSTAT_PSWPIN VMSTAT_PSWPOUT VMSTAT_PGMAJFAULT")));
}

std::string power_source() {
  return data_source(
      "android.power",
      "android_power_config { battery_poll_ms: 250 collect_power_rails: true" +
          repeated("battery_counters",
                   "BATTERY_COUNTER_CHARGE BATTERY_COUNTER_CAPACITY_PERCENT BATTERY_COUNTER_CURRENT") +
          " }");
}

std::string heap_source(const Request& request) {
  std::string apps;
  for (const std::string& app : request.apps) apps += repeated("process_cmdline", app, "\"");
  return data_source("android.heapprofd",
                     "heapprofd_config { sampling_interval_bytes: 4096" + apps +
                         " continuous_dump_config { dump_phase_ms: 5000 dump_interval_ms: 5000 } }");
}

}  // namespace

std::string perfetto_config(const Phone& phone, const Request& request) {
  // The limits end a recording that nobody is left to stop.
  std::string config = fmt::format(
      "buffers {{ size_kb: 65536 }} duration_ms: {} max_file_size_bytes: 2000000000 write_into_file: true "
      "file_write_period_ms: 2000 flush_period_ms: 10000",
      longest_on_phone(request).count());
  config += ftrace_source(phone, request) + memory_sources(request) + data_source("android.packages_list");
  if (request.logs) {
    config += data_source(
        "android.log",
        "android_log_config {" + repeated("log_ids", "LID_DEFAULT LID_SYSTEM LID_CRASH LID_EVENTS") + " }");
  }
  if (phone.api_level >= android_11) config += data_source("linux.system_info");
  if (phone.api_level >= android_12) config += data_source("android.surfaceflinger.frametimeline");
  if (request.has_preset("power")) config += power_source();
  if (request.has_preset("gpu"))
    config += data_source("gpu.renderstages") + data_source("android.gpu.memory");
  if (request.has_preset("heap")) config += heap_source(request);
  return config;
}

}  // namespace zonetrace::record
