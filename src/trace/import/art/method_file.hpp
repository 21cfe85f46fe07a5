#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/model/flat_map.hpp"
#include "trace/model/string_pool.hpp"

// What a method trace of ART or Dalvik holds, whatever its layout. The writer is art/runtime/trace.cc.
namespace zonetrace::trace::art {

/// Times from here on are damage, so that a start and an offset can be added.
inline constexpr std::uint64_t time_limit = std::uint64_t{1} << 61;

/// As in the two low bits of a record.
enum class Action : std::uint8_t { enter, exit, unwind, invalid };

struct Record {
  /// Nanoseconds since tracing began, and of the thread's CPU time. 0 for a clock that was not recorded.
  std::int64_t wall = 0;
  std::int64_t cpu = 0;
  /// An index in MethodFile::methods. An exit may have `none`, and is then of the innermost method.
  std::uint32_t method = none;
  Action action = Action::enter;
};

struct Method {
  std::uint64_t id = 0;
  /// Its class, name, signature and file, between tabs. Empty if the trace does not list it.
  std::string_view line;
};

struct TracedThread {
  /// As the trace's list of threads has it, which may be more than the 16 bits of a record.
  std::uint32_t id = 0;
  std::string_view name;
  std::deque<Record> records;
};

enum class Clock : std::uint8_t { wall, thread_cpu, dual };

/// The `key=value` lines of the text part.
struct Summary {
  bool is_there = false;
  std::optional<Clock> clock;
  bool overflowed = false;
  /// In nanoseconds.
  std::optional<std::int64_t> elapsed;
  bool counts_microseconds = false;
  std::optional<std::int64_t> records;
  std::optional<std::int32_t> pid;
  std::string_view vm;
};

/// Its text points into the bytes that it was read from.
class MethodFile {
 public:
  int version = 0;
  bool is_streamed = false;
  Clock clock = Clock::wall;
  /// In nanoseconds.
  std::int64_t start = 0;
  Summary summary;
  std::vector<Method> methods;
  std::deque<TracedThread> threads;
  /// Why the records stop early; empty if they do not.
  std::string cut;
  /// Those of the thread 0, which no thread is.
  std::int64_t blank_records = 0;
  /// Its times have wrapped around, and a thread that was silent for a whole turn cannot be told.
  bool may_lack_wraps = false;

  bool is_compact() const { return version >= 4; }

  /// Both add what is new, since a name may come before its first record or after its last.
  std::uint32_t method(std::uint64_t id) {
    std::uint32_t index = method_indexes_.find(id);
    if (index == none) {
      method_indexes_.put(id, index = static_cast<std::uint32_t>(methods.size()));
      methods.push_back({id, {}});
    }
    return index;
  }
  TracedThread& thread(std::uint32_t id) {
    const std::uint32_t key = is_compact() ? id : id & 0xffff;
    std::uint32_t index = thread_indexes_.find(key);
    if (index == none) {
      thread_indexes_.put(key, index = static_cast<std::uint32_t>(threads.size()));
      threads.push_back({id, {}, {}});
    }
    return threads[index];
  }

 private:
  FlatMap<std::uint64_t> method_indexes_;
  FlatMap<std::uint32_t> thread_indexes_;
};

/// Takes little-endian numbers and pieces from the front of a file's bytes. The caller checks has() first.
class Bytes {
 public:
  explicit Bytes(std::string_view file) : file_size_(file.size()), rest_(file) {}

  bool has(std::uint64_t size) const { return size <= rest_.size(); }
  std::string_view rest() const { return rest_; }
  std::size_t position() const { return file_size_ - rest_.size(); }

  std::string_view take(std::size_t size) {
    const std::string_view piece = rest_.substr(0, size);
    rest_.remove_prefix(piece.size());
    return piece;
  }
  template <std::size_t size>
  std::uint64_t number() {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < size; ++i)
      value |= std::uint64_t{static_cast<unsigned char>(rest_[i])} << (8 * i);
    rest_.remove_prefix(size);
    return value;
  }
  /// A piece that follows its length. Empty if either is cut off.
  template <std::size_t length_size>
  std::optional<std::string_view> counted() {
    if (!has(length_size)) return std::nullopt;
    const std::uint64_t size = number<length_size>();
    return has(size) ? std::optional(take(size)) : std::nullopt;
  }

 private:
  std::size_t file_size_;
  std::string_view rest_;
};

/// Throws Failure if it has no header that can be read.
MethodFile read_method_file(std::string_view file);

// Its parts. Those that read records begin just after the version.

/// From `*version` to `*end`. Gives its size, or nothing if it has no end.
std::optional<std::size_t> read_text_part(std::string_view text, MethodFile& file);
/// "0x1c", a tab, and what Method::line holds.
void read_method_line(std::string_view line, MethodFile& file);
/// Versions 1 to 3.
void read_fixed_records(Bytes bytes, MethodFile& file);
/// Versions 4 and 5.
void read_compact_records(Bytes bytes, MethodFile& file);
/// "the file is damaged at byte 1,204: " and `what`.
std::string damage_at(std::size_t position, std::string_view what);
std::string cut_at(std::size_t position);

/// "java.util.List.add(int, Object)", so that overloads stay apart. Empty for a line with no method's name.
std::string name_of_method(std::string_view line);

}  // namespace zonetrace::trace::art
