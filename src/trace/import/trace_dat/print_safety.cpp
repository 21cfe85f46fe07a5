#include "trace/import/trace_dat/print_safety.hpp"

#include <traceevent/event-parse.h>

#include <algorithm>
#include <cstdlib>

#include "trace/model/words.hpp"

namespace zonetrace::trace::trace_dat {
namespace {

/// For each argument that a printf format takes, `*` if it is a width and else its conversion.
std::optional<std::string> conversions_of(std::string_view format) {
  std::string found;
  for (take_until(format, '%'); !format.empty(); take_until(format, '%')) {
    if (skip_prefix(format, "%")) continue;
    const std::string_view flags = format.substr(0, format.find_first_not_of("#-.*0123456789"));
    format.remove_prefix(flags.size());
    const std::size_t modifiers = format.find_first_not_of("hlLzZ");
    const auto stars = std::count(flags.begin(), flags.end(), '*');
    constexpr std::size_t longest_flags = 6;
    const auto digits = std::count_if(flags.begin(), flags.end(), is_digit);
    if (modifiers > 2 || stars > 1 || flags.size() > longest_flags || digits > 4) return std::nullopt;
    const char conversion = format[modifiers];
    if (!contains(modifiers == 0 ? "diuxXocsp" : "diuxXo", {&conversion, 1})) return std::nullopt;
    found.append(static_cast<std::size_t>(stars), '*') += conversion;
    format.remove_prefix(modifiers + 1);
  }
  return found;
}

class ArgumentCheck {
 public:
  explicit ArgumentCheck(tep_event& event) : event_(event) {}

  std::optional<PrintConditions> run() {
    const char* format = event_.print_fmt.format;
    if ((static_cast<unsigned>(event_.flags) & TEP_EVENT_FL_FAILED) != 0 || format == nullptr ||
        *format == '\0')
      return std::nullopt;
    const auto conversions = conversions_of(format);
    if (!conversions) return std::nullopt;
    const tep_print_arg* argument = event_.print_fmt.args;
    for (const char conversion : *conversions) {
      if (!(conversion == '*' ? is_length(argument) : is_value(argument))) return std::nullopt;
      argument = argument->next;
    }
    return conditions_;
  }

 private:
  const tep_format_field* field_of(const tep_print_arg* argument) const {
    if (argument == nullptr || argument->type != TEP_PRINT_FIELD || argument->field.name == nullptr)
      return nullptr;
    return tep_find_any_field(&event_, argument->field.name);
  }

  static std::optional<std::uint64_t> constant_of(const tep_print_arg* argument) {
    if (argument == nullptr || argument->type != TEP_PRINT_ATOM || argument->atom.atom == nullptr ||
        !is_digit(*argument->atom.atom)) {
      return std::nullopt;
    }
    return std::strtoull(argument->atom.atom, nullptr, 0);
  }

  bool add_condition(const tep_print_arg* argument, std::vector<const tep_format_field*>& fields) const {
    const tep_format_field* field = field_of(argument);
    if (field == nullptr || (field->size != 1 && field->size != 2 && field->size != 4 && field->size != 8))
      return false;
    fields.push_back(field);
    return true;
  }

  bool is_divisor(const tep_print_arg* argument) {
    return constant_of(argument).value_or(0) != 0 || add_condition(argument, conditions_.not_zero);
  }

  /// A number below 65,536.
  bool is_length(const tep_print_arg* argument) {
    if (argument == nullptr) return false;
    if (const auto constant = constant_of(argument)) return *constant < 65536;
    if (argument->type == TEP_PRINT_DYNAMIC_ARRAY_LEN)
      return is_value(argument) && argument->dynarray.field->size == 4;
    if (argument->type == TEP_PRINT_TYPE) return is_value(argument) && is_length(argument->typecast.item);
    if (argument->type == TEP_PRINT_OP)
      return is_value(argument) && *argument->op.op == '/' && is_length(argument->op.left);
    return add_condition(argument, conditions_.at_most_record_size);
  }

  bool is_array(const tep_print_arg* argument) {
    return field_of(argument) != nullptr ||
           (argument != nullptr && argument->type == TEP_PRINT_DYNAMIC_ARRAY && is_value(argument));
  }

  bool is_operation(const tep_print_arg_op& operation) {
    if (operation.op == nullptr || !is_value(operation.left) || !is_value(operation.right)) return false;
    const char sign = *operation.op;
    if (sign == '?') return operation.right->type == TEP_PRINT_OP;
    if (sign == '[') return is_length(operation.right);
    return (sign != '/' && sign != '%') || is_divisor(operation.right);
  }

  static bool are_named(const tep_print_flag_sym* symbol) {
    while (symbol != nullptr && symbol->value != nullptr && symbol->str != nullptr) symbol = symbol->next;
    return symbol == nullptr;
  }

  bool is_value(const tep_print_arg* argument) {
    constexpr int most_steps = 20'000;
    if (argument == nullptr || ++steps_ > most_steps) return false;
    switch (argument->type) {
      case TEP_PRINT_NULL:
        return true;
      case TEP_PRINT_ATOM:
        return argument->atom.atom != nullptr;
      case TEP_PRINT_FIELD:
        return field_of(argument) != nullptr;
      case TEP_PRINT_FLAGS:
        return is_value(argument->flags.field) && are_named(argument->flags.flags);
      case TEP_PRINT_SYMBOL:
        return is_value(argument->symbol.field) && are_named(argument->symbol.symbols);
      case TEP_PRINT_HEX:
      case TEP_PRINT_HEX_STR:
        return is_array(argument->hex.field) && is_length(argument->hex.size);
      case TEP_PRINT_INT_ARRAY:
        return is_array(argument->int_array.field) && is_length(argument->int_array.count) &&
               constant_of(argument->int_array.el_size).value_or(9) <= 8;
      case TEP_PRINT_TYPE:
        return argument->typecast.type != nullptr && is_value(argument->typecast.item);
      case TEP_PRINT_STRING:
        return argument->string.string != nullptr;
      case TEP_PRINT_BITMASK:
        return argument->bitmask.bitmask != nullptr;
      case TEP_PRINT_DYNAMIC_ARRAY:
      case TEP_PRINT_DYNAMIC_ARRAY_LEN:
        return argument->dynarray.field != nullptr;
      case TEP_PRINT_OP:
        return is_operation(argument->op);
      default:
        return false;
    }
  }

  tep_event& event_;
  PrintConditions conditions_;
  int steps_ = 0;
};

}  // namespace

bool is_safe_printk_format(std::string_view format) {
  const auto conversions = conversions_of(format);
  return conversions && !contains(*conversions, "*");
}

std::optional<PrintConditions> print_conditions(tep_event& event) { return ArgumentCheck(event).run(); }

}  // namespace zonetrace::trace::trace_dat
