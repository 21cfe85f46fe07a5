#include "trace/report/input_in_words.hpp"

#include <fmt/core.h>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/results.hpp"

namespace zonetrace::report {

using text::format_count;
using text::format_duration;
using trace::InputEvent;

std::string input_in_words(const std::vector<InputEvent>& all) {
  std::vector<const InputEvent*> shown;
  for (const InputEvent& event : all) {
    if (event.dur()) shown.push_back(&event);
  }
  std::ranges::sort(shown, {}, [](const InputEvent* event) { return event->dur(); });
  const std::int64_t longest =
      std::ranges::max(all, {}, [](const InputEvent& event) { return event.known_part().length(); })
          .known_part()
          .length();
  const std::string events = format_count(std::ssize(all), "event");
  if (shown.empty())
    return fmt::format("{}, which the trace cannot follow to the screen. The longest took at least {}.",
                       events, format_duration(longest));
  const InputEvent& worst = *shown.back();
  const std::pair<std::int64_t, std::string_view> stages[] = {
      {worst.delivered_ts - worst.ts, "before the app handled it"},
      {worst.handled_ts - worst.delivered_ts, "in the app's handler"},
      {worst.queue_ts - worst.handled_ts, "until its frame was drawn"},
      {worst.latch_ts - worst.queue_ts, "waiting for the compositor"}};
  const auto [most, where] = std::ranges::max(stages);
  std::string words =
      fmt::format("{}{} took a median of {} to the latch. The worst took {}, {} of it {}.",
                  shown.size() < all.size() ? format_count(std::ssize(shown)) + " of " : "", events,
                  format_duration(trace::at_percentile(shown, 50)->known_part().length()),
                  format_duration(worst.known_part().length()), format_duration(most), where);
  if (longest > worst.known_part().length())
    words += fmt::format(" One with no frame took at least {}.", format_duration(longest));
  return words;
}

}  // namespace zonetrace::report
