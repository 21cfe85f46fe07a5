#include "trace/import/format.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

bool is_page(std::string_view head) { return contains(head, "<meta name=\"generator\" content=\"zonetrace"); }

std::unique_ptr<Model> read_page(TraceBytes /*bytes*/) {
  throw Failure("zonetrace reads systrace, atrace and ftrace text, and this is a page from 'zonetrace view'");
}

}  // namespace

const Format page_format{is_page, read_page};

}  // namespace zonetrace::trace
