#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/builder/event.hpp"

namespace zonetrace::trace {

/// Reads the `ps` tables that systrace saves beside the events, a line at a time.
class ProcessListing {
 public:
  explicit ProcessListing(StringPool& strings) : strings_(strings) {}

  /// False if the line is no part of a listing.
  bool read(std::string_view line);
  const std::vector<ListedTask>& tasks() const { return tasks_; }

 private:
  /// Word numbers; `name` is the first of possibly many words.
  struct Columns {
    std::size_t pid;
    std::optional<std::size_t> tid;
    std::optional<std::size_t> parent;
    std::optional<std::size_t> size;
    std::size_t name;
    bool name_is_last;
    /// The old `ps -t`, which lists threads as if they were child processes.
    bool threads_as_children;
  };

  struct Parent {
    std::int32_t pid = no_id;
    std::int64_t size = 0;
    std::string user;
  };

  bool read_header();
  bool read_row(std::string_view line);

  StringPool& strings_;
  std::vector<std::string_view> words_;
  std::optional<Columns> columns_;
  Parent last_process_;
  std::vector<ListedTask> tasks_;
};

}  // namespace zonetrace::trace
