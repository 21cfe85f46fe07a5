#include <algorithm>
#include <cmath>

#include "trace/kernel/declaration.hpp"
#include "trace/model/gpu_names.hpp"
#include "trace/model/words.hpp"

// The GPU's clock, load and memory, and the fences that it and the display signal.
namespace zonetrace::trace::kernel {
namespace {

Meaning counter_of_gpu(Names& names, std::string_view name, std::int64_t gpu, std::int64_t value,
                       std::int32_t pid = no_id) {
  const StringId id = gpu == 0 ? names(name) : names(std::string(name) + " " + std::to_string(gpu));
  return event::Counter{pid, none, id, false, value};
}

Meaning share_of_gpu(Names& names, std::string_view name, std::int64_t part, std::int64_t whole) {
  if (whole <= 0 || part < 0) return std::monostate();
  const double share = static_cast<double>(std::min(part, whole)) / static_cast<double>(whole);
  return counter_of_gpu(names, name, 0, std::llround(100 * share));
}

Meaning gpu_frequency(Names& names, std::int64_t khz, std::optional<int> gpu) {
  return counter_of_gpu(names, gpu_clock_counter, gpu.value_or(0), khz);
}

Meaning kgsl_power_level(Names& names, Unused, Unused, std::int64_t hertz) {
  return counter_of_gpu(names, gpu_clock_counter, 0, hertz / 1000);
}

// A device is named after its node in the device tree, such as 13000000.mali.
Meaning devfreq_frequency(Names& names, std::string_view device, std::int64_t hertz) {
  device = trim(device);
  if (!device.ends_with("mali") && !device.ends_with(".gpu") && !device.ends_with("kgsl-3d0"))
    return std::monostate();
  return counter_of_gpu(names, gpu_clock_counter, 0, hertz / 1000);
}

Meaning kgsl_load(Names& names, Unused, std::int64_t total, std::int64_t busy) {
  return share_of_gpu(names, gpu_load_counter, busy, total);
}

Meaning mali_load(Names& names, std::int64_t percent) {
  return counter_of_gpu(names, gpu_load_counter, 0, percent);
}

// The pid 0 stands for all processes together (include/trace/events/gpu_mem.h).
Meaning gpu_memory(Names& names, std::uint32_t gpu, Tid pid, std::int64_t bytes) {
  return counter_of_gpu(names, gpu_memory_counter, gpu, bytes, pid.id);
}

Meaning gpu_work_period(Names& names, std::uint32_t gpu, std::uint32_t uid, std::int64_t start,
                        std::int64_t end, std::int64_t active) {
  if (start < 0 || end < start) return std::monostate();
  const std::string name = "gpu_work " + (gpu == 0 ? "" : std::to_string(gpu) + " ") + "uid ";
  return share_of_gpu(names, name + std::to_string(uid), active, end - start);
}

bool is_gpu_fence(std::string_view driver, std::string_view timeline) {
  // kgsl also has timelines that an app signals itself, and those are not named after the device.
  if (driver.starts_with("kgsl")) return timeline.starts_with("kgsl-3d");
  constexpr std::string_view drivers[] = {"mali", "pvr", "sgpu",     "amdgpu",  "i915",      "nouveau",
                                          "msm",  "v3d", "panfrost", "panthor", "drm_sched", "virtio_gpu"};
  return std::ranges::count(drivers, driver) != 0;
}

/// kgsl names a timeline DEVICE_CONTEXT-PROCESS(PID)-THREAD(TID).
std::int32_t owner_of_timeline(std::string_view timeline) {
  const std::size_t end = timeline.starts_with("kgsl-3d") ? timeline.find(")-") : npos;
  if (end == npos) return no_id;
  timeline = timeline.substr(0, end);
  const auto pid = to_integer<std::int32_t>(take_after_last(timeline, "(").value_or(""));
  return pid > 0 ? *pid : no_id;
}

template <bool begins>
Meaning fence_life(Names& names, std::string_view driver, std::string_view timeline, std::int64_t context,
                   std::int64_t seqno) {
  const std::string_view family = is_gpu_fence(driver, timeline) ? gpu_fence_track : other_fence_track;
  const std::uint64_t cookie = static_cast<std::uint64_t>(context) << 32 ^ static_cast<std::uint64_t>(seqno);
  return event::Async{owner_of_timeline(timeline), names("dma_fence"),
                      names(std::string(family).append(timeline)), begins, static_cast<std::int64_t>(cookie)};
}

template <bool begins>
Meaning fence_wait(Names& names) {
  return event::KernelWork{event::KernelWork::Kind::fence_wait, begins, names("dma_fence_wait")};
}

}  // namespace

std::span<const Declaration> gpu_events() {
  static constexpr std::string_view fence = "driver={2:str} timeline={4:str} context={1:uint} seqno={3:uint}";
  static constexpr std::string_view clocks = "gpufreq|gpufreq *";
  static constexpr Declaration events[] = {
      {332, "power/gpu_frequency", "state={2:uint} gpu_id={1:uint}", means<gpu_frequency>, clocks, "kHz"},
      {509, "kgsl/gpu_frequency", "gpu_freq={1:uint} gpu_id={2:uint}", means<gpu_frequency>, clocks, "kHz"},
      {0, "kgsl/kgsl_pwrlevel", "d_name={device_name=1:str} pwrlevel={2:uint} freq={3:uint}",
       means<kgsl_power_level>},
      {541, "devfreq/devfreq_frequency",
       "dev_name={1:str} freq={2:uint} prev_freq={3:uint} busy_time={4:uint} total_time={5:uint}",
       means<devfreq_frequency>, "", "", Recurs::never},
      {0, "kgsl/kgsl_pwrstats",
       "d_name={device_name=1:str} total={total_time=2:uint} busy={busy_time=3:uint}", means<kgsl_load>,
       "gpu_util|gpu_util_*", "%", Recurs::never},
      {0, "mali_power/mali_utilization_stats", "util={1:int} norm_util={2:int} norm_freq={3:int}",
       means<mali_load>},
      {.number = 340,
       .name = "gpu_mem/gpu_mem_total",
       .format = "gpu_id={1:uint} pid={2:uint} size={3:uint}",
       .meaning = means<gpu_memory>,
       .counters = "gpu_mem_total|gpu_mem_total *",
       .unit = "bytes",
       .recurs = Recurs::but_for_last_field,
       .counts_for_process = true},
      {488, "power/gpu_work_period",
       "gpu_id={1:uint} uid={2:uint} start_time_ns={3:uint} end_time_ns={4:uint} "
       "total_active_duration_ns={5:uint}",
       means<gpu_work_period>, "gpu_work *", "%", Recurs::never},
      {414, "dma_fence/dma_fence_init", fence, means<fence_life<true>>, "", "", Recurs::never},
      {416, "dma_fence/dma_fence_signaled", fence, means<fence_life<false>>, "", "", Recurs::never},
      {417, "dma_fence/dma_fence_wait_start", fence, means<fence_wait<true>>, "", "",
       Recurs::but_for_last_field},
      {418, "dma_fence/dma_fence_wait_end", fence, means<fence_wait<false>>, "", "",
       Recurs::but_for_last_field},
      // Their names before Linux 4.10.
      {316, "fence/fence_init", fence, means<fence_life<true>>, "", "", Recurs::never},
      {319, "fence/fence_signaled", fence, means<fence_life<false>>, "", "", Recurs::never},
      {0, "fence/fence_wait_start", fence, means<fence_wait<true>>, "", "", Recurs::but_for_last_field},
      {0, "fence/fence_wait_end", fence, means<fence_wait<false>>, "", "", Recurs::but_for_last_field},
  };
  return events;
}

}  // namespace zonetrace::trace::kernel
