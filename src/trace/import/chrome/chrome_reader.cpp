#include <algorithm>
#include <iterator>

#include "trace/import/chrome/clock_sync.hpp"
#include "trace/import/chrome/document.hpp"
#include "trace/import/containers/containers.hpp"
#include "trace/import/line_layout.hpp"
#include "trace/import/text_reader.hpp"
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

/// The kernel text, then any listing. Empty if both are blank.
TextPieces text_of(Document& document) {
  TextPieces text = std::move(document.kernel_text);
  if (!document.listing.empty()) text.emplace_back("\n");
  std::move(document.listing.begin(), document.listing.end(), std::back_inserter(text));
  if (std::all_of(text.begin(), text.end(), [](const std::string& piece) { return trim(piece).empty(); }))
    text.clear();
  return text;
}

/// The ends of the text and its clock markers nearly always settle the clocks, which spares reading it twice.
void align_by_excerpt(ChromeTrace& trace, const TextPieces& kernel_text) {
  if (trace.empty()) return;
  ContainerReport none_around;
  const ReadSettings settings{.size_limit = json_size_limit};
  Input excerpt = std::make_unique<PeekStream>(excerpt_of(kernel_text, clock_sync_label));
  std::unique_ptr<Model> kernel;
  try {
    kernel = read_text({std::move(excerpt), nullptr, none_around, settings});
  } catch (const Failure&) {
    // It has no event. The whole text may, or else gives the error.
    return;
  }
  trace.align_if_evident(*kernel);
}

std::unique_ptr<Model> read_file(TraceBytes bytes) {
  auto& [stream, plain_file, containers, settings] = bytes;
  stream->skip(find_json(stream->peek(head_size)));
  Document document = read_into(containers, {*stream, settings, plain_file != nullptr});
  align_by_excerpt(*containers.chrome_events, document.kernel_text);
  if (TextPieces text = text_of(document); !text.empty()) {
    containers.layers.emplace_back("JSON");
    return read_text({stream_of_pieces(std::move(text)), nullptr, containers, settings});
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
  chrome::Document document = chrome::read_into(report, {stream, settings, true});
  std::string text;
  for (const std::string& piece : chrome::text_of(document)) text += piece;
  return text;
}

const Format chrome_json_format{[](std::string_view head) { return chrome::find_json(head) != npos; },
                                chrome::read_file};

}  // namespace zonetrace::trace
