#include "trace/import/perfetto/ftrace_events.hpp"

#include <algorithm>

namespace zonetrace::trace::perfetto {

std::span<const EventForm> event_forms() {
  static constexpr EventForm forms[] = {
#include "trace/import/perfetto/ftrace_events.inc"
  };
  return forms;
}

const EventForm* find_event_form(std::uint32_t number) {
  const auto forms = event_forms();
  const auto found = std::partition_point(forms.begin(), forms.end(),
                                          [&](const EventForm& form) { return form.number < number; });
  return found != forms.end() && found->number == number ? &*found : nullptr;
}

}  // namespace zonetrace::trace::perfetto
