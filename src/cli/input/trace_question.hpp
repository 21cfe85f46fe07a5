#pragma once

#include "cli/input/trace_input.hpp"

namespace zonetrace::cli {

/// What a command needs to ask one trace a question. It adds the file, the filters and the output flags to
/// the command's own, parses them and loads the trace. The trace's warnings follow the answer.
class TraceQuestion {
 public:
  /// `parts` is an answer of several tables, with the warnings among them.
  enum class Answer { rows, parts };

  explicit TraceQuestion(Arguments& arguments, Answer answer = Answer::rows)
      : trace(load(arguments, answer)), answer_(answer) {}
  ~TraceQuestion() {
    if (answer_ == Answer::rows) print_warnings(trace, path);
  }

  std::string path;
  Output output;
  Filter filter;
  const Trace trace;

 private:
  Trace load(Arguments& arguments, Answer answer) {
    TraceInput input;
    arguments.add_required("FILE", &path, "The trace, or - for standard input");
    input.declare(arguments);
    answer == Answer::rows ? output.declare(arguments) : output.declare_form(arguments);
    arguments.parse(output);
    filter = input.filter();
    return input.load(path, output);
  }

  Answer answer_;
};

}  // namespace zonetrace::cli
