#include "trace/import/art/method_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/text/quantities.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::art {
namespace {

std::string_view without_line_end(std::string_view line) {
  return line.substr(0, line.find_last_not_of("\r\n") + 1);
}

void read_summary_line(std::string_view line, Summary& summary) {
  const std::string_view key = take_until(line, '=');
  const auto number = to_integer<std::int64_t>(line);
  const bool is_count = number && *number >= 0;
  if (key == "clock") {
    summary.clock = line == "dual" ? Clock::dual : line == "thread-cpu" ? Clock::thread_cpu : Clock::wall;
  } else if (key == "data-file-overflow") {
    summary.overflowed = line == "true";
  } else if ((key == "elapsed-time-usec" || key == "elapsed-time-nsec") && is_count) {
    summary.counts_microseconds = key.ends_with("usec");
    const std::int64_t unit = summary.counts_microseconds ? 1000 : 1;
    if (*number < static_cast<std::int64_t>(time_limit) / unit) summary.elapsed = *number * unit;
  } else if (key == "num-method-calls" && is_count) {
    summary.records = number;
  } else if (key == "pid" && is_count && *number > 0) {
    summary.pid = to_integer<std::int32_t>(line);
  } else if (key == "vm") {
    summary.vm = line;
  }
}

/// Of one type in a signature, such as `[Ljava/lang/String;`, which it takes: "String[]".
void append_java_type(std::string_view& signature, std::string& out) {
  constexpr std::string_view letters = "ZBCSIJFD";
  constexpr std::string_view primitives[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
  std::size_t dimensions = 0;
  while (skip_prefix(signature, "[")) ++dimensions;
  if (skip_prefix(signature, "L")) {
    const std::string_view type = take_until(signature, ';');
    out += type.substr(type.rfind('/') + 1);
  } else if (!signature.empty()) {
    const std::size_t known = letters.find(signature.front());
    out += known == npos ? signature.substr(0, 1) : primitives[known];
    signature.remove_prefix(1);
  }
  for (; dimensions > 0; --dimensions) out += "[]";
}

}  // namespace

std::string name_of_method(std::string_view line) {
  line = without_line_end(line);
  std::string name(take_until(line, '\t'));
  const std::string_view method = take_until(line, '\t');
  if (method.empty()) return "";
  // Dalvik spells a class as a path.
  std::ranges::replace(name, '/', '.');
  name.append(".").append(method);
  std::string_view signature = take_until(line, '\t');
  if (!skip_prefix(signature, "(")) return name;
  name += '(';
  for (signature = take_until(signature, ')'); !signature.empty();) {
    append_java_type(signature, name);
    if (!signature.empty()) name += ", ";
  }
  return name + ')';
}

void read_method_line(std::string_view line, MethodFile& file) {
  if (const auto id = to_integer<std::uint64_t>(take_until(line, '\t'), 16))
    file.methods[file.method(*id)].line = line;
}

std::optional<std::size_t> read_text_part(std::string_view text, MethodFile& file) {
  std::string_view section;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = without_line_end(take_until(rest, '\n'));
    if (line == "*end") {
      file.summary.is_there = true;
      return text.size() - rest.size();
    }
    if (line.starts_with('*')) {
      section = line;
    } else if (section == "*methods") {
      read_method_line(line, file);
    } else if (section != "*threads") {
      read_summary_line(line, file.summary);
    } else if (const auto id = to_integer<std::int32_t>(take_until(line, '\t')); id > 0) {
      TracedThread& thread = file.thread(static_cast<std::uint32_t>(*id));
      thread.id = static_cast<std::uint32_t>(*id);
      thread.name = line;
    }
  }
  return std::nullopt;
}

std::string damage_at(std::size_t position, std::string_view what) {
  return fmt::format("the file is damaged at byte {}: {}",
                     text::format_count(static_cast<std::int64_t>(position)), what);
}

std::string cut_at(std::size_t position) {
  return "the file stops in the middle of the record at byte " +
         text::format_count(static_cast<std::int64_t>(position));
}

MethodFile read_method_file(std::string_view whole) {
  constexpr std::size_t header_size = 32;
  constexpr std::uint64_t streaming_bits = 0xf0;
  constexpr int newest_version = 5;
  MethodFile file;
  Bytes bytes(whole);
  if (whole.starts_with('*')) {
    const auto size = read_text_part(whole, file);
    if (!size) throw Failure("this method trace is cut off within its list of names, before any record");
    bytes.take(*size);
    if (!bytes.has(1)) {
      throw Failure(
          "this is only the text part of a method trace, as in the .sec file of Android 7; join it and the "
          "records with 'cat NAME.sec NAME'");
    }
  }
  if (!bytes.has(header_size) || bytes.take(4) != "SLOW")
    throw Failure("the header of this method trace's records is cut off or damaged");
  const std::uint64_t version = bytes.number<2>();
  file.is_streamed = (version & streaming_bits) == streaming_bits;
  file.version = static_cast<int>(file.is_streamed ? version ^ streaming_bits : version);
  if (file.version < 1 || file.version > newest_version) {
    throw Failure(fmt::format("this is a method trace of version {}, and zonetrace reads 1 to {}",
                              file.version, newest_version));
  }
  file.is_compact() ? read_compact_records(bytes, file) : read_fixed_records(bytes, file);
  if (file.cut.empty() && !file.summary.is_there)
    file.cut = "the file stops before its closing summary, so tracing was not stopped or the copy is short";
  return file;
}

}  // namespace zonetrace::trace::art
