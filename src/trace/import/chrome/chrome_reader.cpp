#include "trace/import/chrome/document.hpp"
#include "trace/import/chrome/json_extent.hpp"
#include "trace/import/text/line_layout.hpp"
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

/// The ends of the text and its clock markers nearly always settle the clocks, which spares reading it twice.
void align_by_excerpt(ChromeTrace& trace, const TextPieces& kernel_text) {
  if (trace.empty()) return;
  ContainerReport none_around;
  const ReadSettings settings{.size_limit = json_size_limit};
  Input excerpt = std::make_unique<PeekStream>(excerpt_of(kernel_text, clock_sync_label));
  std::unique_ptr<Model> kernel;
  try {
    kernel = ftrace_text_format.read({std::move(excerpt), nullptr, none_around, settings});
  } catch (const Failure&) {
    // It has no event. The whole text may, or else gives the error.
    return;
  }
  trace.align_if_evident(*kernel);
}

std::unique_ptr<Model> read_file(TraceBytes bytes) {
  ContainerReport& containers = bytes.containers;
  bytes.stream->skip(find_json(bytes.stream->peek(head_size)));
  ChromeTrace trace;
  Document document = read_document(bytes, trace);
  if (TextPieces& text = document.kernel_text; !text.empty()) {
    align_by_excerpt(trace, text);
    containers.layers.emplace_back("JSON");
    // Each piece is freed once it is read.
    Input pieces = stream_of_pieces([&text](std::string& out) {
      out = std::move(text.front());
      text.pop_front();
      return !text.empty();
    });
    return std::move(trace).with_kernel_text({std::move(pieces), nullptr, containers, bytes.settings});
  }
  if (trace.empty() && !document.is_trace) {
    throw Failure("this is JSON, but no trace: it has no traceEvents. A saved profile opens with 'hotspots'");
  }
  std::unique_ptr<Model> model = std::move(trace).into_model(containers.cut);
  model->add_diagnostic({"unclosed_json", document.unclosed && containers.cut.empty() ? 1 : 0, Harm::harmless,
                         "the list of events has no ']': its writer never closes it, or stopped early"});
  return model;
}

}  // namespace
}  // namespace chrome

const Format chrome_json_format{[](std::string_view head) { return chrome::find_json(head) != npos; },
                                chrome::read_file};

}  // namespace zonetrace::trace
