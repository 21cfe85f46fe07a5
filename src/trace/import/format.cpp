#include "trace/import/format.hpp"

namespace zonetrace::trace {

const Format* whole_file_format(std::string_view head) {
  for (const Format* format : {&trace_dat_format, &perfetto_format, &page_format, &chrome_json_format}) {
    if (format->recognises(head)) return format;
  }
  return nullptr;
}

const Format* text_format(std::string_view head) {
  for (const Format* format : {&function_graph_format, &perf_script_format}) {
    if (format->recognises(head)) return format;
  }
  return nullptr;
}

void report_cut(Model& model, const std::string& why) {
  model.add_diagnostic(
      {"truncated", why.empty() ? 0 : 1, Harm::answers_may_be_wrong, why,
       "All that is whole before that was read. Copy the file again; from a phone, adb pull is safest."});
}

}  // namespace zonetrace::trace
