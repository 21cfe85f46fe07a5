#include "trace/import/builder/stated_samples.hpp"

#include <fast_float/fast_float.h>

#include <bit>
#include <cmath>
#include <memory>
#include <tuple>

#include "trace/import/builder/counter_tracker.hpp"
#include "trace/model/gpu_names.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {

std::optional<StatedSample> read_stated_sample(std::string_view text, StringPool& strings) {
  const Timestamp ts = to_integer<Timestamp>(take_word(text)).value_or(no_time);
  const std::uint32_t cpu = to_integer<std::uint32_t>(take_word(text)).value_or(none);
  const std::string_view number = take_word(text);
  const std::string_view unit = take_word(text);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(number.data(), number.data() + number.size(), value);
  if (ts < 0 || (cpu != none && cpu >= cpu_limit) || text.empty() || error != std::errc() ||
      end != number.data() + number.size() || !std::isfinite(value))
    return std::nullopt;
  const CounterTrack track{.name = strings.intern(text),
                           .cpu = cpu,
                           .real = true,
                           .from_app = true,
                           .polled = true,
                           .unit = strings.intern(unit),
                           .description = strings.intern(recorded_counter_label)};
  return StatedSample{ts, track, std::bit_cast<std::int64_t>(value)};
}

void add_stated_samples(std::vector<StatedSample> samples, Model& model) {
  if (samples.empty()) return;
  std::ranges::stable_sort(samples, {}, &StatedSample::ts);
  FlatMap<CounterTrack> last_before_start;
  for (RowId row = 0; row < samples.size() && samples[row].ts <= model.first_ts(); ++row)
    last_before_start.put(samples[row].track, row);

  // A column only grows, so the others' rows are taken out and put back in between.
  CounterColumns& rows = model.counters;
  std::vector<std::tuple<Timestamp, std::int64_t, std::uint32_t>> others;
  others.reserve(rows.ts.size());
  for (RowId row = 0; row < rows.ts.size(); ++row)
    others.emplace_back(rows.ts[row], rows.value[row], rows.track[row]);
  std::destroy_at(&rows);
  std::construct_at(&rows);
  auto next = others.begin();
  const auto copy_others_until = [&](Timestamp ts) {
    for (; next != others.end() && std::get<0>(*next) <= ts; ++next) {
      rows.ts.push_back(std::get<0>(*next));
      rows.value.push_back(std::get<1>(*next));
      rows.track.push_back(std::get<2>(*next));
    }
  };
  CounterTracker counters(model);
  for (RowId row = 0; row < samples.size() && samples[row].ts <= model.last_ts(); ++row) {
    const auto& [ts, track, value] = samples[row];
    if (ts <= model.first_ts() && last_before_start.find(track) != row) continue;
    copy_others_until(std::max(ts, model.first_ts()));
    counters.sample(std::max(ts, model.first_ts()), track, value);
  }
  copy_others_until(INT64_MAX);
}

}  // namespace zonetrace::trace
