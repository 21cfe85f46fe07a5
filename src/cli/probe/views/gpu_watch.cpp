#include "cli/probe/views/gpu_watch.hpp"

#include <algorithm>
#include <utility>

#include "runtime/counters/gpu/sources.hpp"

namespace zonetrace::cli::probe {

GpuWatch::GpuWatch(std::string name, counters::CounterSet set, counters::Clock now)
    : name_(std::move(name)), set_(std::move(set)), now_(now), read_at_(now()), collected_at_(read_at_) {}

std::optional<GpuWatch> GpuWatch::open(const counters::Sources& sources, counters::Clock now) {
  const std::optional<std::string> title = counters::find_gpu(sources);
  if (!title) return std::nullopt;
  const std::string names[] = {"gpu.busy", "gpu.clock", "gpu.read_bytes", "gpu.write_bytes"};
  return GpuWatch(title->substr(0, title->find(" (")), *counters::open_set(sources, now, names, {}), now);
}

void GpuWatch::keep_up() {
  if (now_() - collected_at_ < 1'100'000'000) return;
  set_.collect();
  collected_at_ = now_();
}

void GpuWatch::read(Reading& reading) {
  reading.gpu = GpuReading{name_};
  // The live view's first frame is drawn at once, before there is anything to count.
  if (now_() - read_at_ < 500'000) return;
  const std::span<const counters::Reading> got = set_.sample();
  collected_at_ = now_();
  const double seconds = static_cast<double>(collected_at_ - std::exchange(read_at_, collected_at_)) / 1e9;
  const auto rate = [&](std::optional<double> bytes) {
    return bytes ? std::optional(*bytes / seconds) : bytes;
  };
  reading.gpu = GpuReading{name_, got[0].value, got[1].value, rate(got[2].value), rate(got[3].value)};

  for (const counters::Reading& one : got) {
    if (one.value) continue;
    const std::string why =
        std::string(one.reason).append(one.remedy.empty() ? "" : "; remedy: ").append(one.remedy);
    const auto same = std::find_if(reading.gaps.begin(), reading.gaps.end(),
                                   [&](const cpu::Gap& gap) { return gap.reason == why; });
    if (same == reading.gaps.end()) {
      reading.gaps.push_back({std::string(one.name), why});
    } else {
      same->fact.append(", ").append(one.name);
    }
  }
}

}  // namespace zonetrace::cli::probe
