#pragma once

#include "cli/input/trace_input.hpp"

namespace zonetrace::cli {

/// A command that asks one trace a question: it takes a file, the filters and the output flags.
class TraceCommand : public Command {
 public:
  void declare(Arguments& arguments) final {
    arguments.push_back({"FILE", &path_, "The trace, or - for standard input", "", true});
    declare_own(arguments);
    input_.declare(arguments);
    output_.declare(arguments);
    if (!has_parts()) output_.declare_row_flags(arguments);
  }

  Result<Exit> run() final {
    const auto filter = input_.filter();
    if (!filter) return filter.error();
    const auto trace = input_.load(path_, output_);
    if (!trace) return trace.error();
    auto answered = answer(*trace, *filter);
    if (!has_parts()) print_warnings(*trace, path_);
    return answered;
  }

 protected:
  virtual void declare_own(Arguments&) {}
  /// The answer is several tables, with the trace's warnings among them.
  virtual bool has_parts() const { return false; }
  virtual Result<Exit> answer(const Trace& trace, const Filter& filter) = 0;

  const std::string& path() const { return path_; }
  const Output& output() const { return output_; }
  /// False if the user asked for plain rows.
  bool wants_page() const { return output_.format == "table" && !output_.columns; }

  Result<Exit> print(const Result<Table>& rows, const std::vector<std::string>& for_people = {}) const {
    return rows ? output_.print(*rows, for_people) : rows.error();
  }
  /// With the notes of the table that it was made from.
  Result<Exit> print_page(const Result<std::string>& page, const Table& source) const {
    auto written = output_.write_text(page);
    print_messages("note", source.notes());
    return written;
  }

 private:
  std::string path_;
  TraceInput input_;
  Output output_;
};

}  // namespace zonetrace::cli
