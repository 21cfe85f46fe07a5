#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "trace/import/trace_dat/dat_file.hpp"
#include "trace/import/trace_dat/kernel_symbols.hpp"
#include "trace/import/trace_dat/print_safety.hpp"
#include "trace/kernel/event_type.hpp"

struct tep_handle;
struct trace_seq;

namespace zonetrace::trace::trace_dat {

/// One type of record.
struct RecordType {
  /// Events of the tracers themselves, whose formats do not say all there is to them.
  enum class Role : std::uint8_t { event, marker, call, call_return, kernel_stack, user_stack };

  std::string name;
  Role role = Role::event;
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
  explicit EventFormats(DatFile& dat);
  EventFormats(const EventFormats&) = delete;
  EventFormats& operator=(const EventFormats&) = delete;
  ~EventFormats();

  std::uint16_t type_id(std::string_view record) const {
    return static_cast<std::uint16_t>(number_in(record.substr(0, 2), big_endian_));
  }
  const RecordType& type(std::uint16_t id);

  /// The declared fields. Their text lasts as long as the record.
  void read(const RecordType& type, std::string_view record, kernel::Values& values);
  /// The payload, on one line, as the kernel would print it.
  void print(std::string_view record, std::string& out);

  std::string_view text_of(const tep_format_field& field, std::string_view record) const;
  std::uint64_t number_of(const tep_format_field& field, std::string_view record) const;
  /// Of a stack record, innermost first.
  std::vector<std::uint64_t> callers(const RecordType& type, std::string_view record) const;
  KernelSymbols& symbols() { return symbols_; }

 private:
  RecordType parse(std::uint16_t id);
  std::string_view bytes_of(const tep_format_field& field, std::string_view record) const;
  std::int64_t signed_number_of(const tep_format_field& field, std::string_view record) const;
  std::optional<std::string_view> name_of_number(const RecordType& type, std::size_t field,
                                                 std::string_view record);
  bool may_print(const RecordType& type, std::string_view record) const;
  void print_by_format(std::string_view record, std::string& out);
  void print_fields(const tep_event& event, std::string_view record, std::string& out) const;

  const bool big_endian_;
  const std::size_t long_size_;
  KernelSymbols symbols_;
  std::unique_ptr<tep_handle, void (*)(tep_handle*)> library_;
  std::unique_ptr<trace_seq> printed_;
  std::unordered_map<std::uint16_t, FormatText> texts_;
  std::unordered_map<std::uint16_t, RecordType> types_;
  std::map<std::pair<const void*, std::uint64_t>, std::optional<std::string>> number_names_;
  /// A record, then zeros as far as any offset and length that passes the checks can reach.
  std::vector<char> padded_;
};

}  // namespace zonetrace::trace::trace_dat
