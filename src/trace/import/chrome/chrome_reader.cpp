#include "trace/import/chrome/document.hpp"
#include "trace/import/containers/containers.hpp"
#include "trace/import/text/line_layout.hpp"
#include "trace/import/text/text_reader.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace chrome {
namespace {

/// Where JSON starts: at once or, if it is Chrome's, below a title or a prompt. Else npos.
std::size_t find_json(std::string_view head) {
  if (starts_as_json(head)) return 0;
  if (!contains(head, "raceEvents\"") && !contains(head, "\"ph\"")) return npos;
  const std::size_t first_event = find_event_line(head);
  for (std::size_t end = head.find_first_of("\r\n"); end < first_event;
       end = head.find_first_of("\r\n", end + 1)) {
    if (contains(head.substr(0, end), "<script")) break;
    if (starts_as_json(head.substr(end))) return end;
  }
  return npos;
}

Document read_into(ContainerReport& containers, JsonInput input) {
  if (!containers.chrome_events) containers.chrome_events = std::make_shared<ChromeTrace>();
  Document document = read_document(input, *containers.chrome_events);
  if (document.cut && containers.cut.empty()) containers.cut = "the JSON stops before its end";
  return document;
}

std::unique_ptr<Model> read_file(TraceBytes bytes) {
  auto& [stream, plain_file, containers, settings] = bytes;
  stream->skip(find_json(stream->peek(head_size)));
  Document document = read_into(containers, {*stream, settings, plain_file != nullptr});
  if (!trim(document.kernel_text).empty()) {
    containers.layers.emplace_back("JSON");
    return read_text(
        {std::make_unique<PeekStream>(std::move(document.kernel_text)), nullptr, containers, settings});
  }
  if (containers.chrome_events->empty() && !document.is_trace) {
    throw Failure("this is JSON, but no trace: it has no traceEvents. A saved profile opens with 'hotspots'");
  }
  std::unique_ptr<Model> model = std::move(*containers.chrome_events).into_model(containers.cut);
  model->add_diagnostic({"unclosed_json", document.unclosed && containers.cut.empty() ? 1 : 0, Harm::harmless,
                         "the list of events has no ']': its writer never closes it, or stopped early"});
  return model;
}

}  // namespace
}  // namespace chrome

std::string kernel_text_in_json(std::string json, ContainerReport& report) {
  PeekStream stream(std::move(json));
  const ReadSettings settings;
  return chrome::read_into(report, {stream, settings, true}).kernel_text;
}

const Format chrome_json_format{[](std::string_view head) { return chrome::find_json(head) != npos; },
                                chrome::read_file};

}  // namespace zonetrace::trace
