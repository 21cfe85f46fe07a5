#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct tep_event;
struct tep_format_field;

// libtraceevent trusts formats and records: it divides by their numbers (event-parse.c, eval_num_arg) and
// reads as far as they say. These checks stand between it and a file.
namespace zonetrace::trace::trace_dat {

/// The text to parse: the format itself, or its fields alone if its `print fmt` is not safe to parse.
/// Empty if the fields are not well formed.
std::string parsable_format(std::string_view text);

/// Whether a printf format has only conversions that are safe whatever their arguments.
bool is_safe_printk_format(std::string_view format);

/// What must hold of a record before libtraceevent may print it.
struct PrintConditions {
  std::vector<const tep_format_field*> not_zero;
  std::vector<const tep_format_field*> at_most_record_size;
};

/// Empty if it may print no record of this event.
std::optional<PrintConditions> print_conditions(tep_event& event);

}  // namespace zonetrace::trace::trace_dat
