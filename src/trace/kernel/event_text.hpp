#pragma once

#include "trace/kernel/event_type.hpp"
#include "zonetrace/table.hpp"

// Between an event's typed fields and the text that the kernel prints for it.
namespace zonetrace::trace::kernel {

void print(const EventType& type, const Values& values, std::string& out);

/// Whether the payload is just what the format prints. If not, `values` has the fields that came before.
bool match_text(const EventType& type, std::string_view payload, Values& values);
/// Likewise, and then it looks for the other fields as `key=value`, wherever they stand.
void read_declared_text(const EventType& type, std::string_view payload, Values& values);
/// In any spelling that is known.
void read_text(const EventType& type, std::string_view payload, Values& values);
/// By this type or a namesake. `values` is only room to work in.
Meaning meaning_of_text(const EventType& type, std::string_view payload, Names& names, Values& values);

/// The value of `key=value` in any payload. Values hold spaces, so each runs up to the next key.
std::optional<std::string_view> find_field(std::string_view payload, std::string_view key);

/// One field of any event, as SQL's arg() gives it: an integer where it is a whole number, else text, or
/// NULL. The short forms of scheduler events answer to the keys of the long ones.
Cell event_argument(std::string_view event_name, std::string_view payload, std::string_view key);

}  // namespace zonetrace::trace::kernel
