#include "trace/kernel/declaration.hpp"
#include "trace/model/device_counters.hpp"
#include "trace/model/words.hpp"

// Clocks, capacities, idle states, heat and suspend.
namespace zonetrace::trace::kernel {
namespace {

Meaning cpu_counter(StringId name, std::uint32_t cpu, std::int64_t value) {
  if (cpu >= cpu_limit) return std::nullopt;
  return event::Counter{no_id, cpu, name, false, value};
}

Meaning device_counter(StringId name, std::int64_t value) {
  return event::Counter{no_id, none, name, false, value};
}

Meaning cpu_frequency(Names& names, std::int64_t khz, std::uint32_t cpu) {
  return cpu_counter(names("cpufreq"), cpu, khz);
}

Meaning cpu_frequency_limits(Names&, std::int64_t min_khz, std::int64_t max_khz, std::uint32_t cpu) {
  if (cpu >= cpu_limit) return std::nullopt;
  return event::ClockLimits{cpu, min_khz, max_khz};
}

// `capacity` is what interrupts and real-time threads leave of it.
Meaning cpu_capacity(Names& names, std::uint32_t cpu, std::int64_t capacity_orig) {
  return cpu_counter(names("cpu_capacity"), cpu, capacity_orig);
}

Meaning cpu_idle(Names& names, std::int64_t state, std::uint32_t cpu) {
  // PWR_EVENT_EXIT is -1, in a u32 (include/trace/events/power.h).
  constexpr std::int64_t leaving_idle = 4294967295;
  return cpu_counter(names("cpuidle"), cpu, state == leaving_idle ? -1 : state);
}

/// Pixel's drivers log other quantities with this event too, such as gpu_util (kbase_platform_dvfs_event),
/// UCLAMP_MIN_grp_ta and BTS_DECON0_peak_bw.
bool names_a_clock(std::string_view name) {
  if (name.ends_with("clk") || name.ends_with("clk_src")) return true;
  while (!name.empty()) {
    const std::string_view word = take_until(name, '_');
    for (const std::string_view other : {"util", "load", "uclamp", "bw"}) {
      if (word.size() == other.size() && starts_with_any_case(word, other)) return false;
    }
  }
  return true;
}

Meaning clock_set_rate(Names& names, std::string_view clock, std::int64_t rate) {
  // `trace-cmd report -R` gives this field a key too.
  skip_prefix(clock, "name=");
  return device_counter(names_a_clock(clock) ? names(std::string(clock) + " Frequency") : names(clock), rate);
}

Meaning thermal_temperature(Names& names, std::string_view zone, Unused, Unused, std::int64_t millidegrees) {
  return device_counter(names(std::string(zone) + " Temperature"), millidegrees);
}

Meaning cooling_device(Names& names, std::string_view type, std::int64_t state) {
  return device_counter(names(std::string(type).append(cooling_counters.suffix)), state);
}

// The steps of a suspend overlap and move between threads, so each pairs by its name, which is Perfetto's.
Meaning suspend_step(Names& names, std::string_view action, std::int64_t value, std::int64_t begins) {
  // That value is a CPU's number, and another CPU may be the first to wake (kernel/time/tick-common.c).
  if (action == "timekeeping_freeze") value = 0;
  const StringId name = names(std::string(action) + "(" + std::to_string(value) + ")");
  return event::Async{no_id, name, names(suspend_track), begins != 0, name};
}

}  // namespace

std::span<const Declaration> power_events() {
  static constexpr Declaration events[] = {
      {11, "power/cpu_frequency", "state={1:uint} cpu_id={2:uint}", means<cpu_frequency>, "cpufreq", "kHz"},
      {12, "power/cpu_frequency_limits", "min={min_freq=1:uint} max={max_freq=2:uint} cpu_id={3:uint}",
       means<cpu_frequency_limits>, "cpu_max_frequency_limit|cpu_min_frequency_limit", "kHz"},
      // Qualcomm's scheduler and Pixel's log these of each CPU that they consider for a thread.
      {0, "sched_cpu_util", "cpu={1:uint} capacity_orig={2:uint}", means<cpu_capacity>, "cpu_capacity", "",
       Recurs::never},
      {421, "sched/sched_cpu_util_cfs",
       "cpu={4:uint} capacity_orig={3:uint} capacity={2:uint} cpu_util={6:uint} wake_util={15:uint} "
       "group_capacity={8:uint} wake_group_util={14:uint} spare_cap={12:int} cpu_importance={5:uint} "
       "nr_running={11:uint} active={1:int} idle_cpu={10:uint} exit_lat={7:uint} task_fits={13:uint} "
       "grp_overutilized={9:uint}",
       means<cpu_capacity>, "cpu_capacity", "", Recurs::never},
      {13, "power/cpu_idle", "state={1:uint} cpu_id={2:uint}", means<cpu_idle>, "cpuidle"},
      // No unit: recordings from Qualcomm's phones have hertz, and those from a Pixel 6a kilohertz.
      {16, "power/clock_set_rate", "{name=1:str} state={2:uint} cpu_id={3:uint}", means<clock_set_rate>,
       "* Frequency"},
      {341, "thermal/thermal_temperature", "thermal_zone={4:str} id={1:int} temp_prev={3:int} temp={2:int}",
       means<thermal_temperature>, "* Temperature", "m°C"},
      {342, "thermal/cdev_update", "type={2:str} target={1:uint}", means<cooling_device>, "* Cooling Device"},
      {113, "power/suspend_resume", "{action=1:str}[{val=2:int}] {start=3:end,begin}", means<suspend_step>},
  };
  return events;
}

}  // namespace zonetrace::trace::kernel
