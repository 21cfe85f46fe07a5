#include "trace/import/common/format.hpp"
#include "trace/import/trace_dat/dat_file.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {

const Format trace_dat_format{
    trace_dat::has_magic, [](TraceBytes) -> std::unique_ptr<Model> {
      throw Failure(
          "this is a trace.dat file, and zonetrace was built without libtraceevent; "
          "'trace-cmd report -t' prints it as text, which opens");
    }};

}  // namespace zonetrace::trace
