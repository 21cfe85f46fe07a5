#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/builder/event.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {

/// Reads the `ps` tables that systrace saves beside the events, a line at a time.
class ProcessListing {
 public:
  explicit ProcessListing(StringPool& strings) : strings_(strings) {}

  /// False if the line is no part of a listing.
  bool read(std::string_view line) {
    if (starts_with_any_case(line, "process dump")) return true;
    words_.clear();
    for (std::string_view rest = line; !rest.empty();) words_.push_back(take_word(rest));
    return read_header() || (columns_ && read_row(line));
  }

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

  bool read_header() {
    const auto column = [this](std::initializer_list<std::string_view> titles) -> std::optional<std::size_t> {
      for (std::size_t i = 0; i < words_.size(); ++i) {
        for (const std::string_view title : titles) {
          if (equals_any_case(words_[i], title)) return i;
        }
      }
      return std::nullopt;
    };
    if (column({"user", "uid"}) != 0U) return false;
    const auto pid = column({"pid"});
    const auto name = column({"name", "cmd", "command", "comm"});
    if (!pid || !name) return false;
    // Android's first ps printed a state column that has no title.
    const bool old_ps = column({"vsize"}) && !column({"s"});
    columns_ = Columns{.pid = *pid,
                       .tid = column({"tid"}),
                       .parent = column({"ppid"}),
                       .size = column({"vsize"}),
                       .name = *name + (old_ps ? 1 : 0),
                       .name_is_last = *name + 1 == words_.size(),
                       .threads_as_children = old_ps};
    return true;
  }

  bool read_row(std::string_view line) {
    const Columns& columns = *columns_;
    const auto number = [this](std::optional<std::size_t> word) {
      return word && *word < words_.size() ? to_integer<std::int64_t>(words_[*word]) : std::nullopt;
    };
    const auto id = number(columns.pid);
    if (!id || words_.size() <= columns.name || (columns.tid && !number(columns.tid))) return false;

    std::string_view name = line.substr(static_cast<std::size_t>(words_[columns.name].data() - line.data()));
    if (!columns.tid && skip_prefix(name, "[")) {
      name = take_until(name, ']');
    } else if (!columns.name_is_last) {
      name = words_[columns.name];
    }
    ListedTask task{static_cast<std::int32_t>(*id),
                    static_cast<std::int32_t>(number(columns.tid).value_or(no_id)), strings_.intern(name)};

    if (columns.threads_as_children) {
      // Threads follow their process and share its address space, which may grow while ps runs.
      const std::int64_t size = number(columns.size).value_or(0);
      const bool is_thread = number(columns.parent) == last_process_.pid && words_[0] == last_process_.user &&
                             size > 0 && std::abs(size - last_process_.size) <= size / 32;
      if (is_thread) {
        task = {last_process_.pid, task.pid, task.name};
      } else {
        last_process_ = {task.pid, std::max<std::int64_t>(size, 0), std::string(words_[0])};
      }
    }
    tasks_.push_back(task);
    return true;
  }

  StringPool& strings_;
  std::vector<std::string_view> words_;
  std::optional<Columns> columns_;
  Parent last_process_;
  std::vector<ListedTask> tasks_;
};

}  // namespace zonetrace::trace
