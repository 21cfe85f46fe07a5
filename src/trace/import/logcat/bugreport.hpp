#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/builder/event.hpp"
#include "trace/import/containers/byte_stream.hpp"
#include "trace/import/logcat/log_clock.hpp"

// The main text of `adb bugreport`, as frameworks/native's dumpstate.cpp writes it.
namespace zonetrace::trace::logcat {

bool is_bugreport(std::string_view head);

/// For the heading of a section that holds this boot's log: its buffer, which is empty if it has several.
std::optional<std::string_view> read_log_section(std::string_view line);

/// What a bugreport says outside its log. For a plain log, it stays empty.
class Bugreport {
 public:
  /// Gives the sections of the log with their headings, and a blank line for each other. It fills this object
  /// as it is read, but for the report's date, which is there at once.
  Input log_of(Input report);

  void add_facts(Model& model) const;
  std::vector<ListedTask> listed_tasks(StringPool& strings) const;

  ClockFacts clock;

 private:
  struct Task {
    std::int32_t pid;
    std::int32_t tid;
    std::string name;
  };

  /// True if it is part of the log.
  bool read(std::string_view line);
  void begin_section(std::string_view heading);
  bool is_repeated(std::string_view line);
  void read_fact(std::string_view line);
  void read_alarm_clock(std::string_view text);
  void read_thread(std::string_view line);

  enum class Section { header, log, threads, other };
  Section section_ = Section::header;
  std::int64_t other_sections_ = 0;
  /// The time of the last line of each log, by its buffer.
  std::map<std::string, Timestamp> log_ends_;
  std::string buffer_;
  /// Until this section gets past it: where an earlier one of the same log ended.
  std::optional<Timestamp> repeats_until_;
  std::vector<std::string> thread_columns_;
  std::map<std::string, std::string> facts_;
  std::vector<Task> tasks_;
};

}  // namespace zonetrace::trace::logcat
