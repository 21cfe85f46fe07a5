#include "trace/import/containers/containers.hpp"
#include "trace/import/text/line_layout.hpp"
#include "trace/import/text/text_reader.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

bool is_json(std::string_view head) {
  head = trim_front(head);
  const bool array = skip_prefix(head, "[");
  head = trim_front(head);
  if (array && head.starts_with(']')) return true;
  return skip_prefix(head, "{") && (trim_front(head).starts_with('"') || trim_front(head).starts_with('}'));
}

/// Where JSON starts: at once or, if it is Chrome's, below a title or a prompt. Else npos.
std::size_t find_json(std::string_view head) {
  if (is_json(head)) return 0;
  if (!contains(head, "raceEvents\"")) return npos;
  const std::size_t first_event = find_event_line(head);
  for (std::size_t end = head.find("\n{"); end < first_event; end = head.find("\n{", end + 1)) {
    if (is_json(head.substr(end))) return end;
  }
  return npos;
}

std::unique_ptr<Model> read_chrome_json(TraceBytes bytes) {
  bytes.stream->skip(find_json(bytes.stream->peek(head_size)));
  bytes.containers.layers.emplace_back("JSON");
  std::string text =
      kernel_text_in_json(bytes.stream->read_all(json_size_limit, "the JSON"), bytes.containers);
  if (trim(text).empty())
    throw Failure(
        "it is JSON with no kernel text in systemTraceEvents. Chrome's own events are not read, and a "
        "saved profile opens with 'hotspots'");
  return read_text(
      {std::make_unique<PeekStream>(std::move(text)), nullptr, bytes.containers, bytes.settings});
}

}  // namespace

const Format chrome_json_format{[](std::string_view head) { return find_json(head) != npos; },
                                read_chrome_json};

}  // namespace zonetrace::trace
