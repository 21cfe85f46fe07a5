#pragma once

#include <memory>
#include <string>
#include <vector>

#include "trace/tables/meaning.hpp"
#include "trace/tables/source.hpp"

namespace zonetrace::trace {

struct ColumnSchema : Source {
  std::string name;
  Meaning meaning;
  /// One line. A column without it is kept in pages and cuts, and not shown.
  std::string_view help;

  bool is_shown() const { return !help.empty(); }
  bool is_stored() const { return static_cast<bool>(put); }
};

/// A table's one declaration. SQL, filters, cuts, the page, Python's types and docs/reference.md come from
/// it.
class TableSchema {
 public:
  using Count = std::function<std::size_t(const Model&)>;

  /// For the result of an analysis. `help` says what one row is.
  TableSchema(std::string_view name, std::string_view help) : name_(name), help_(help) {}
  /// For a view of the model, whose columns each have a Source. Without help, the table is not shown.
  TableSchema(std::string_view name, std::string_view help, Count count)
      : name_(name), help_(help), count_(std::move(count)) {}
  /// For a table that the model holds with no code of its own: its columns need no Source, and a reader fills
  /// it with app::record(). Its first column is its start, and its text is labels.
  /// One that is large brings a Source for each column and its `count`, and may then have free text too.
  static TableSchema of_records(std::string_view name, std::string_view help, Count count = {});

  /// New columns go last. One that is stored is a flag or may be NULL, since older pages lack it.
  void add(std::string name, const Meaning& meaning, std::string_view help, Source source = {});
  void add_hidden(std::string name, const Meaning& meaning, Source source) {
    add(std::move(name), meaning, "", std::move(source));
  }
  /// Adds the id and the name of the thread in that column.
  void look_up_thread(std::string_view utid, std::string tid = "tid", std::string name = "thread_name",
                      std::string_view help = "the kernel's id of the thread");
  /// Adds `pid` and `process_name` for the column `upid`.
  void look_up_process();
  /// Adds the five columns that come with every `utid`.
  void look_up_thread_and_process();

  std::string_view name() const { return name_; }
  std::string_view help() const { return help_; }
  bool is_shown() const { return !help_.empty(); }
  bool holds_records() const { return holds_records_; }
  const std::vector<ColumnSchema>& columns() const { return columns_; }
  /// The first such column, or null.
  const ColumnSchema* find(Role role) const;
  const ColumnSchema* find(std::string_view name) const;
  std::size_t row_count(const Model& model) const { return count_(model); }

  /// Those that are shown.
  std::vector<Column> result_columns() const;
  /// It copies nothing, and keeps the model alive.
  Table view(const std::shared_ptr<const Model>& model) const;

  /// Why a trace may have no such rows.
  std::string_view when_empty;

 private:
  void add_looked_up(std::string name, const Meaning& meaning, std::string_view help, std::string_view by,
                     std::int64_t (*look_up)(const Model&, std::size_t));

  std::string_view name_;
  std::string_view help_;
  Count count_;
  bool holds_records_ = false;
  std::vector<ColumnSchema> columns_;
};

/// Null unless the meaning is_pooled().
inline auto* pool_of(auto& model, const Meaning& meaning) {
  return !meaning.is_pooled()               ? nullptr
         : meaning.refers_to == string_pool ? &model.strings
                                            : &model.event_names;
}

}  // namespace zonetrace::trace
