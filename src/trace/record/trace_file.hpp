#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "process/posix/descriptor.hpp"
#include "trace/record/record.hpp"

namespace zonetrace::record {

/// The trace being written. A recording cannot be made again, so unlike other outputs it has a name from the
/// start, and each write reaches the system at once. A file that is already there stays until save(); the
/// trace grows beside it, as NAME.new. Throws trace::Failure.
class TraceFile {
 public:
  enum class Kind { text, protobuf };

  /// Standard output, a pipe or a device is written where it stands.
  explicit TraceFile(const Request& request);
  ~TraceFile() { abandon(); }

  /// Comes first. From here on, the file reads as cut short until mark_whole().
  void begin(Kind kind, const std::string& header, const std::string& annotations);
  /// Whole lines or packets.
  void write(std::string_view bytes);
  /// Whole `# zonetrace` lines.
  void write_annotations(const std::string& lines);
  void mark_whole();
  /// Nothing for a pipe.
  std::optional<std::int64_t> position() const;
  /// Whether the kernel's events are among what was written.
  bool has_events() const;
  /// Comes before another copy is given up.
  void sync() const;
  /// Gives the trace its final name, and notes that in `outcome`.
  void save(Outcome& outcome);
  /// In place of save(): leave() if there are events, and otherwise discard().
  void abandon();
  /// Says where the unfinished trace is.
  void leave();
  void discard();

 private:
  [[noreturn]] static void fail(const std::filesystem::path& path);

  const Request& request_;
  process::Descriptor file_;
  Kind kind_ = Kind::text;
  /// The file that was made here; empty for a stream, and after save().
  std::filesystem::path made_;
  /// The file that was there before, if any.
  std::filesystem::path older_;
  bool is_terminal_ = false;
  std::string head_;
};

}  // namespace zonetrace::record
