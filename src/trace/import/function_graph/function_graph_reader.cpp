#include "trace/import/format.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

bool is_function_graph(std::string_view head) {
  return contains(head, "# tracer: function_graph") || contains(head, "FUNCTION CALLS");
}

std::unique_ptr<Model> read_function_graph(TraceBytes /*bytes*/) {
  throw Failure(
      "zonetrace reads systrace, atrace and ftrace text, and this is function_graph output; record with the "
      "tracer 'nop' and events enabled");
}

}  // namespace

const Format function_graph_format{is_function_graph, read_function_graph};

}  // namespace zonetrace::trace
