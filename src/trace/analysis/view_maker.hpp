#pragma once

#include <optional>
#include <string>
#include <type_traits>

#include "trace/analysis/tables.hpp"

namespace zonetrace::trace {

inline Cell id_or_null(std::uint32_t id) { return id == none ? Cell() : Cell(std::int64_t{id}); }
inline Cell time_or_null(Timestamp ts) { return ts == no_time ? Cell() : Cell(ts); }
inline Cell dur_or_null(Duration dur) { return dur.is_known() ? Cell(dur.extent()) : Cell(); }
inline Cell word_or_null(std::string_view word) { return word.empty() ? Cell() : Cell(word); }
inline Cell text_or_null(const Model& model, StringId id) {
  return id == none ? Cell() : Cell(model.strings[id]);
}
inline Cell word_or_null(const std::optional<std::string>& word) {
  return word ? Cell(std::string_view(*word)) : Cell();
}
template <class Integer>
Cell number_or_null(const std::optional<Integer>& number) {
  return number ? Cell(static_cast<std::int64_t>(*number)) : Cell();
}

/// A negative tid stands for one that the trace does not give.
inline Cell tid_or_null(const Model& m, Utid utid) {
  return utid == none || m.threads[utid].tid < 0 ? Cell() : Cell(std::int64_t{m.threads[utid].tid});
}

inline Value tid_of(const Model& m, Utid utid) { return Value::from(tid_or_null(m, utid)); }
inline Value pid_of(const Model& m, Upid upid) { return upid == none ? Value() : m.processes[upid].pid; }
inline Value thread_name_of(const Model& m, Utid utid) {
  return utid == none ? Value() : Value::from(text_or_null(m, m.threads[utid].name));
}
inline Value process_name_of(const Model& m, Upid upid) {
  return upid == none ? Value() : Value::from(text_or_null(m, m.processes[upid].name));
}

/// By nearest rank.
template <class T>
const T& at_percentile(const std::vector<T>& sorted, std::size_t percent) {
  return sorted[(sorted.size() * percent + 99) / 100 - 1];
}

inline Table with_notes(Table table, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) table.add_note(note);
  return table;
}

/// Declares the columns of a TableView. Each `get` takes the model, a row and, if it needs one, a scratch
/// string.
class ViewMaker {
 public:
  ViewMaker(std::shared_ptr<const Model> model, std::size_t rows)
      : model_(std::move(model)), view_{Table(rows)} {}

  template <class Get>
  void add(std::string name, Unit unit, ColumnTraits traits, Get get) {
    view_.traits.push_back(traits);
    const ColumnType type = traits.type == ColumnTraits::Type::text     ? ColumnType::text
                            : traits.type == ColumnTraits::Type::number ? ColumnType::number
                                                                        : ColumnType::integer;
    view_.table.add_column({std::move(name), unit, type},
                           [model = model_, get](std::size_t row, std::string& scratch) {
                             if constexpr (std::is_invocable_v<Get, const Model&, std::size_t>) {
                               return as_cell(get(*model, row));
                             } else {
                               return as_cell(get(*model, row, scratch));
                             }
                           });
  }

  template <class Get>
  void integer(std::string name, double distinct, Get get) {
    add(std::move(name), Unit::none, {.distinct = distinct}, get);
  }
  template <class Get>
  void text(std::string name, double distinct, Get get) {
    add(std::move(name), Unit::none, {.type = ColumnTraits::Type::text, .distinct = distinct}, get);
  }
  template <class Get>
  void duration(std::string name, Get get) {
    add(std::move(name), Unit::duration, {.distinct = rows() / 10}, get);
  }
  template <class Get>
  void time(std::string name, Get get) {
    const bool ascending = name == "ts";
    add(std::move(name), Unit::timestamp, {.ascending = ascending, .distinct = rows() / 2}, get);
  }
  void row_number(std::string name) {
    add(std::move(name), Unit::none, {.ascending = true, .distinct = rows()},
        [](const Model&, std::size_t row) { return row; });
  }

  /// upid, pid and process_name.
  template <class GetUpid>
  void process_columns(GetUpid upid) {
    integer("upid", processes(),
            [upid](const Model& m, std::size_t row) { return id_or_null(upid(m, row)); });
    integer("pid", processes(), [upid](const Model& m, std::size_t row) {
      return upid(m, row) == none ? Cell() : Cell(std::int64_t{m.processes[upid(m, row)].pid});
    });
    text("process_name", processes(), [upid](const Model& m, std::size_t row) {
      return upid(m, row) == none ? Cell() : text_or_null(m, m.processes[upid(m, row)].name);
    });
  }

  /// A thread's id and name.
  template <class GetUtid>
  void thread_columns(GetUtid utid, std::string tid = "tid", std::string name = "thread_name") {
    integer(std::move(tid), threads(),
            [utid](const Model& m, std::size_t row) { return tid_or_null(m, utid(m, row)); });
    text(std::move(name), threads() / 2, [utid](const Model& m, std::size_t row) {
      return utid(m, row) == none ? Cell() : text_or_null(m, m.threads[utid(m, row)].name);
    });
  }

  /// The five columns that come with every utid.
  template <class GetUtid>
  void thread_and_process_columns(GetUtid utid) {
    thread_columns(utid);
    process_columns([utid](const Model& m, std::size_t row) { return m.process_of(utid(m, row)); });
  }

  double rows() const { return static_cast<double>(view_.table.row_count()); }
  double threads() const { return static_cast<double>(model_->threads.size()); }
  double processes() const { return static_cast<double>(model_->processes.size()); }
  double cpus() const { return static_cast<double>(model_->cpus.size()); }
  TableView finish() { return std::move(view_); }

 private:
  template <class T>
  static Cell as_cell(const T& value) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<std::int64_t>(value);
    } else {
      return Cell(value);
    }
  }

  std::shared_ptr<const Model> model_;
  TableView view_;
};

}  // namespace zonetrace::trace
