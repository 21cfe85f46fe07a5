#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace/export/perfetto/packets.hpp"

namespace zonetrace::trace::exporting {

/// Turns a kernel event's text back into Perfetto's message for it, by the patterns that print those.
/// Text that fits none becomes a generic event, which Perfetto lists but does not interpret.
class EventMessages {
 public:
  /// New kernel symbols are appended to `interned`, as fields of InternedData.
  explicit EventMessages(std::string& interned) : interned_(interned) {}

  /// `name` outlives this. False if the event became a generic one.
  bool add(Proto& event, std::string_view name, std::string_view payload);
  static void add_generic(Proto& event, std::string_view name, std::string_view payload);

 private:
  /// Fixed text, and then a field. The last piece has only the text.
  struct Piece {
    std::string before;
    std::uint32_t tag = 0;
    char letter = 0;
  };

  /// A pattern with optional parts gives one of these for each way to take them.
  struct Form {
    std::uint32_t tag;
    std::vector<Piece> pieces;
  };

  static void add_forms(std::uint32_t tag, const std::string& pattern, std::vector<Form>& forms);
  const std::vector<Form>& forms_of(std::string_view name);
  bool encode(const Form& form, std::string_view payload);
  bool encode_value(const Piece& piece, std::string_view value);
  std::uint64_t symbol_id(std::string_view symbol);

  std::string& interned_;
  FlatMap<std::string_view> kinds_;
  std::vector<std::vector<Form>> forms_;
  StringPool symbols_;
  std::string message_;
  std::uint64_t last_number_ = 0;
};

}  // namespace zonetrace::trace::exporting
