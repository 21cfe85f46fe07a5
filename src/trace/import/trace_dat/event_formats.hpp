#pragma once

#include <fmt/format.h>
#include <traceevent/event-parse.h>

#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <unordered_map>

#include "trace/import/trace_dat/dat_file.hpp"
#include "trace/import/trace_dat/kernel_symbols.hpp"
#include "trace/import/trace_dat/print_safety.hpp"
#include "trace/kernel/event_text.hpp"
#include "trace/kernel/event_type.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::trace_dat {

/// Events of the tracers themselves, whose formats do not say all there is to them.
enum class RecordRole : std::uint8_t { event, marker, call, call_return, kernel_stack, user_stack };

struct RecordType {
  std::string name;
  RecordRole role = RecordRole::event;
  /// Null if the file has no format for it that can be read.
  tep_event* event = nullptr;
  /// Without them, its fields are listed as `name=value`.
  std::optional<PrintConditions> conditions;
  /// The field that its role is about: the text, the function or the callers.
  const tep_format_field* subject = nullptr;
  const kernel::EventType* declared = &kernel::undeclared();
  /// For each declared field, the record's; or null.
  std::vector<const tep_format_field*> fields;
};

/// What a file's records mean. Formats are parsed when they are first needed. For one thread at a time.
class EventFormats {
 public:
  /// Takes the file's formats and symbols.
  explicit EventFormats(DatFile& dat)
      : big_endian_(dat.big_endian), long_size_(dat.long_size), symbols_(std::move(dat.symbols)) {
    if (!library_) throw std::bad_alloc();
    tep_set_file_bigendian(library_.get(), big_endian_ ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_long_size(library_.get(), static_cast<int>(long_size_));
    tep_set_function_resolver(library_.get(), resolve_function, &symbols_);
    register_printk_formats(library_.get(), dat.printk_formats);
    for (FormatText& format : std::exchange(dat.formats, {})) {
      std::string_view rest = format.text;
      take_until(rest, '\n');
      std::string_view line = take_until(rest, '\n');
      if (const auto id =
              skip_prefix(line, "ID: ") && all_digits(line) ? to_integer<std::uint16_t>(line) : std::nullopt)
        texts_.try_emplace(*id, std::move(format));
    }
    trace_seq_init(&printed_);
  }

  EventFormats(const EventFormats&) = delete;
  EventFormats& operator=(const EventFormats&) = delete;

  ~EventFormats() {
    trace_seq_destroy(&printed_);
    tep_reset_function_resolver(library_.get());
  }

  std::uint16_t type_id(std::string_view record) const {
    return static_cast<std::uint16_t>(number_in(record.substr(0, 2), big_endian_));
  }

  const RecordType& type(std::uint16_t id) {
    const auto known = types_.find(id);
    return known != types_.end() ? known->second : types_.emplace(id, parse(id)).first->second;
  }

  /// The declared fields. Their text lasts as long as the record.
  void read(const RecordType& type, std::string_view record, kernel::Values& values) {
    values.assign(type.fields.size(), {});
    for (std::size_t i = 0; i < values.size(); ++i) {
      const tep_format_field* field = type.fields[i];
      std::string_view bytes = field == nullptr ? "" : bytes_of(*field, record);
      if (bytes.empty()) continue;
      const kernel::EventField& declared = type.declared->fields[i];
      if (has_flag(*field, TEP_FIELD_IS_STRING | TEP_FIELD_IS_ARRAY)) {
        values[i].text = take_until(bytes, '\0');
      } else if (declared.type == kernel::FieldType::symbol) {
        values[i].number = number_of(*field, record);
        if (const auto* symbol = symbols_.find(number_of(*field, record))) values[i].text = symbol->name;
      } else {
        values[i].number = signed_number_of(*field, record);
        if (!declared.is_integer()) values[i].text = name_of_number(type, i, record);
      }
    }
  }

  /// The payload, on one line, as the kernel would print it.
  void print(std::string_view record, std::string& out) {
    const RecordType& kind = type(type_id(record));
    out.clear();
    if (kind.role == RecordRole::kernel_stack || kind.role == RecordRole::user_stack) {
      for (const std::uint64_t address : callers(kind, record)) {
        out += out.empty() ? "=> " : " => ";
        out +=
            kind.role == RecordRole::kernel_stack ? symbols_.name_of(address) : fmt::format("{:#x}", address);
      }
    } else if (may_print(kind, record)) {
      print_by_format(record, out);
    } else if (kind.event != nullptr) {
      print_fields(*kind.event, record, out);
    }
    std::replace(out.begin(), out.end(), '\n', ' ');
  }

  std::string_view text_of(const tep_format_field& field, std::string_view record) const {
    std::string_view bytes = bytes_of(field, record);
    return trim_back(take_until(bytes, '\0'));
  }

  std::uint64_t number_of(const tep_format_field& field, std::string_view record) const {
    return number_in(bytes_of(field, record).substr(0, 8), big_endian_);
  }

  /// Of a stack record, innermost first.
  std::vector<std::uint64_t> callers(const RecordType& type, std::string_view record) const {
    // The format declares eight, whatever the record holds (the kernel's trace_entries.h, kernel_stack).
    record.remove_prefix(std::min(static_cast<std::size_t>(type.subject->offset), record.size()));
    const std::uint64_t end_mark = ~std::uint64_t{0} >> (64 - 8 * long_size_);
    std::vector<std::uint64_t> addresses;
    for (; record.size() >= long_size_; record.remove_prefix(long_size_)) {
      const std::uint64_t address = number_in(record.substr(0, long_size_), big_endian_);
      if (address == 0 || address == end_mark) break;
      addresses.push_back(address);
    }
    return addresses;
  }

  KernelSymbols& symbols() { return symbols_; }

 private:
  static char* resolve_function(void* symbols, unsigned long long* address, char** module) {
    const auto* symbol = static_cast<KernelSymbols*>(symbols)->find(*address);
    if (symbol == nullptr) return nullptr;
    *address = symbol->address;
    *module = nullptr;
    return symbol->name;
  }

  /// Lines such as `0xc0a1b2c3 : "load=%d\n"`.
  static void register_printk_formats(tep_handle* library, std::string_view lines) {
    while (!lines.empty()) {
      std::string_view line = take_until(lines, '\n');
      const auto address = to_integer<std::uint64_t>(take_word(line));
      if (address && skip_prefix(line, ": ") && line.size() > 3 && !contains(line, {"\0", 1}) &&
          is_safe_printk_format(line))
        tep_register_print_string(library, std::string(line).c_str(), *address);
    }
  }

  static void find_role(RecordType& type) {
    constexpr std::tuple<std::string_view, RecordRole, const char*> specials[] = {
        {"print", RecordRole::marker, "buf"},
        {"funcgraph_entry", RecordRole::call, "func"},
        {"fgraph_retaddr_entry", RecordRole::call, "func"},
        {"funcgraph_exit", RecordRole::call_return, "func"},
        {"kernel_stack", RecordRole::kernel_stack, "caller"},
        {"user_stack", RecordRole::user_stack, "caller"}};
    for (const auto& [name, role, subject] : specials) {
      if (name != type.name) continue;
      type.subject = tep_find_field(type.event, subject);
      if (type.subject != nullptr) type.role = role;
    }
  }

  static bool has_flag(const tep_format_field& field, unsigned long flag) {
    return (field.flags & flag) != 0;
  }

  RecordType parse(std::uint16_t id) {
    RecordType type{.name = fmt::format("unknown_{}", id)};
    const auto format = texts_.find(id);
    const std::string text = format == texts_.end() ? "" : parsable_format(format->second.text);
    if (text.empty()) return type;
    {
      // The library's parser keeps its state in globals.
      static std::mutex parser;
      const std::lock_guard lock(parser);
      tep_parse_event(library_.get(), text.data(), text.size(), format->second.system.c_str());
    }
    type.event = tep_find_event(library_.get(), id);
    if (type.event == nullptr) return type;
    type.name = type.event->name;
    type.conditions = print_conditions(*type.event);
    if (format->second.system == "ftrace") find_role(type);
    type.declared = &kernel::type_named(type.name, format->second.system);
    for (const kernel::EventField& field : type.declared->fields) {
      const tep_format_field* own = tep_find_field(type.event, std::string(field.key).c_str());
      type.fields.push_back(own != nullptr ? own
                                           : tep_find_field(type.event, std::string(field.name).c_str()));
    }
    return type;
  }

  std::string_view bytes_of(const tep_format_field& field, std::string_view record) const {
    const auto part = [&](std::size_t offset, std::size_t size) {
      return record.substr(std::min(offset, record.size()), size);
    };
    const auto offset = static_cast<std::size_t>(field.offset);
    const auto size = static_cast<std::size_t>(field.size);
    if (!has_flag(field, TEP_FIELD_IS_DYNAMIC)) return part(offset, size == 0 ? npos : size);
    // Its offset and its length have 16 bits each (libtraceevent's event-parse.c, tep_get_field_raw).
    const std::uint64_t place = number_in(part(offset, std::min<std::size_t>(size, 4)), big_endian_);
    const std::size_t base = has_flag(field, TEP_FIELD_IS_RELATIVE) ? offset + size : 0;
    return part(base + (place & 0xffff), size == 2 ? npos : place >> 16);
  }

  std::int64_t signed_number_of(const tep_format_field& field, std::string_view record) const {
    const bool is_narrow = has_flag(field, TEP_FIELD_IS_SIGNED) && field.size > 0 && field.size < 8;
    const int unused_bits = is_narrow ? 64 - 8 * field.size : 0;
    return static_cast<std::int64_t>(number_of(field, record) << unused_bits) >> unused_bits;
  }

  /// Kernels number task states and softirqs differently, and only their formats know how. So the first
  /// record with each number is printed, for its name.
  std::optional<std::string_view> name_of_number(const RecordType& type, std::size_t field,
                                                 std::string_view record) {
    const auto [entry, is_new] =
        number_names_.try_emplace({&type.fields[field], number_of(*type.fields[field], record)});
    if (is_new) {
      std::string text;
      kernel::Values values;
      print(record, text);
      read_text(*type.declared, text, values);
      entry->second = values[field].text;
    }
    return entry->second;
  }

  bool may_print(const RecordType& type, std::string_view record) const {
    if (!type.conditions) return false;
    for (const tep_format_field* field = type.event->format.fields; field != nullptr; field = field->next) {
      if (field->offset + field->size > std::ssize(record)) return false;
    }
    const auto& [not_zero, lengths] = *type.conditions;
    return std::ranges::all_of(not_zero, [&](auto* field) { return number_of(*field, record) != 0; }) &&
           std::ranges::all_of(lengths,
                               [&](auto* field) { return number_of(*field, record) <= record.size(); });
  }

  void print_by_format(std::string_view record, std::string& out) {
    record.copy(padded_.data(), record.size());
    tep_record copy{.size = static_cast<int>(record.size()), .data = padded_.data()};
    trace_seq_reset(&printed_);
    tep_print_event(library_.get(), &printed_, &copy, "%s", TEP_PRINT_INFO);
    std::fill_n(padded_.begin(), record.size(), '\0');
    out = trim({printed_.buffer, printed_.len});
  }

  void print_fields(const tep_event& event, std::string_view record, std::string& out) const {
    for (const tep_format_field* field = event.format.fields; field != nullptr; field = field->next) {
      const auto to = std::back_inserter(out);
      fmt::format_to(to, "{}{}=", out.empty() ? "" : " ", field->name);
      const std::string_view bytes = bytes_of(*field, record);
      if (has_flag(*field, TEP_FIELD_IS_STRING)) {
        out += text_of(*field, record);
      } else if (has_flag(*field, TEP_FIELD_IS_ARRAY) || bytes.empty() || bytes.size() > 8) {
        for (const char byte : bytes) fmt::format_to(to, "{:02x}", static_cast<unsigned char>(byte));
      } else if (has_flag(*field, TEP_FIELD_IS_POINTER)) {
        fmt::format_to(to, "{:#x}", number_in(bytes, big_endian_));
      } else if (has_flag(*field, TEP_FIELD_IS_SIGNED)) {
        fmt::format_to(to, "{}", signed_number_of(*field, record));
      } else {
        fmt::format_to(to, "{}", number_in(bytes, big_endian_));
      }
    }
  }

  const bool big_endian_;
  const std::size_t long_size_;
  KernelSymbols symbols_;
  std::unique_ptr<tep_handle, void (*)(tep_handle*)> library_{tep_alloc(), tep_free};
  trace_seq printed_{};
  std::unordered_map<std::uint16_t, FormatText> texts_;
  std::unordered_map<std::uint16_t, RecordType> types_;
  std::map<std::pair<const void*, std::uint64_t>, std::optional<std::string>> number_names_;
  /// A record, then zeros as far as any offset and length that passes the checks can reach.
  std::vector<char> padded_ = std::vector<char>(1 << 20);
};

}  // namespace zonetrace::trace::trace_dat
