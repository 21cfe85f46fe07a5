// The GPU, and the counters that `record` sampled.
#include <fmt/format.h>

#include <cctype>

#include "trace/analysis/device/gpu_activity.hpp"
#include "trace/analysis/sections/sections.hpp"
#include "trace/model/gpu_names.hpp"

namespace zonetrace::trace {
namespace {

void add_driver_counters(const Inquiry& inquiry, Section& section) {
  constexpr std::size_t most_named = 8;
  const Model& m = inquiry.model;
  const RowsByKey samples =
      samples_by_track(m, [&](const CounterTrack& track) { return has_label(m, track, gpu_counter_label); });
  std::vector<std::string> means;
  std::int64_t counters = 0;
  std::size_t most_samples = 0;
  for (std::uint32_t id = 0; id < m.counter_tracks.size(); ++id) {
    Spread spread;
    spread.add(m, samples[id], inquiry.range());
    if (samples[id].empty() || (spread.dur == 0 && inquiry.range().length() != 0)) continue;
    ++counters;
    most_samples = std::max(most_samples, samples[id].size());
    if (spread.dur != 0 && means.size() < most_named)
      means.push_back(spread_in_words(m, m.counter_tracks[id], spread));
  }
  if (counters == 0) return;
  section.sentences.push_back(
      fmt::format("The driver sampled {}, up to {} each.", text::format_count(counters, "GPU counter"),
                  text::format_count(static_cast<std::int64_t>(most_samples), "time")));
  if (!means.empty()) {
    section.sentences.push_back(fmt::format("Mean and range: {}{}.", fmt::join(means, "; "),
                                            counters > std::ssize(means) ? "; .." : ""));
  }
  section.command = "zonetrace counters FILE";
}

void add_gpu_memory(const Inquiry& inquiry, Section& section) {
  const Model& m = inquiry.model;
  const StringId name = m.strings.find(gpu_memory_counter);
  const RowsByKey samples =
      samples_by_track(m, [&](const CounterTrack& track) { return track.name == name && !track.real; });
  std::int64_t total = 0;
  std::pair<std::int64_t, Upid> most{0, none};
  for (std::uint32_t id = 0; id < m.counter_tracks.size(); ++id) {
    const Upid upid = m.counter_tracks[id].upid;
    for_each_value(m, samples[id], {inquiry.range().from, inquiry.range().to + 1},
                   [&](std::int64_t bytes, Interval) {
                     if (upid == none) total = std::max(total, bytes);
                     if (upid != none && bytes > most.first && inquiry.selector.process_passes(upid))
                       most = {bytes, upid};
                   });
  }
  if (total > 0) section.sentences.push_back("GPU memory peaked at " + text::format_bytes(total) + ".");
  if (most.second != none) {
    section.sentences.push_back(fmt::format("{} held most GPU memory, up to {}.",
                                            inquiry.describe_process(most.second),
                                            text::format_bytes(most.first)));
  }
}

}  // namespace

Section gpu_section(Inquiry& inquiry) {
  const GpuActivity& gpu = inquiry.diagnostician.gpu();
  const Interval range = inquiry.range();
  Section section;
  const auto add = [&](std::string clause, std::string_view command) {
    if (clause.empty()) return;
    clause.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(clause.front())));
    section.sentences.push_back(clause + ".");
    if (section.command.empty()) section.command = command;
  };
  if (const std::string state = gpu.load_and_clock(range); !state.empty())
    add("on average it was " + state, "zonetrace counters FILE --name 'gpu*'");
  add(gpu.stages(range), "zonetrace query FILE \"select * from slice where track like 'GPU queue%'\"");
  add(gpu.work(range), "zonetrace counters FILE --name 'gpu_work*'");
  add(gpu.fences(range), "zonetrace slices FILE --name dma_fence");
  add_driver_counters(inquiry, section);
  add_gpu_memory(inquiry, section);
  return section;
}

Section recorded_counters_section(Inquiry& inquiry) {
  const std::string means = RecordedCounters(inquiry.model).describe(inquiry.range());
  if (means.empty()) return {};
  return {{"On average, " + means + "."}, "zonetrace counters FILE"};
}

}  // namespace zonetrace::trace
