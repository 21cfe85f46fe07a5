#include "trace/import/format.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

bool is_trace_dat(std::string_view head) { return head.starts_with("\x17\x08\x44tracing"); }

std::unique_ptr<Model> read_trace_dat(TraceBytes /*bytes*/) {
  throw Failure(
      "zonetrace reads systrace, atrace and ftrace text, and this is a trace.dat file; 'trace-cmd report -t' "
      "prints it as text");
}

}  // namespace

const Format trace_dat_format{is_trace_dat, read_trace_dat};

}  // namespace zonetrace::trace
