#include <optional>

#include "trace/import/chrome/chrome_reader.hpp"
#include "trace/import/chrome/event_decoder.hpp"
#include "trace/import/chrome/json.hpp"
#include "trace/import/common/pipeline.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::chrome {
namespace {

/// A heap snapshot or a screenshot in one event takes some megabytes.
constexpr std::size_t event_size_limit = 256 << 20;

/// Where the next event seems to start, or npos.
std::size_t find_event_start(std::string_view text, std::size_t from) {
  for (std::size_t at = text.find('{', from); at != npos; at = text.find('{', at + 1)) {
    const std::string_view before = trim_back(text.substr(0, at));
    if (!before.ends_with(':') && trim_front(text.substr(at + 1)).starts_with('"')) return at;
  }
  return npos;
}

/// An event, or what stands in the place of one.
struct Piece {
  std::size_t start;
  std::size_t size;
};

// Apart in memory, or threads would slow each other by sharing a cache line.
struct alignas(128) Worker {
  std::string text;
  std::vector<Piece> pieces;
  std::optional<EventDecoder> decoder;
};

struct alignas(128) Slot : EventBatch {};

/// Finds the whole pieces at the start of `text`, and says how many bytes they take. Sets `end` if the list
/// ends there.
std::size_t split(std::string_view text, bool is_all, std::vector<Piece>& pieces,
                  std::optional<ListEnd>& end) {
  for (std::size_t at = 0;;) {
    while (at < text.size() && (is_blank(text[at]) || text[at] == ',')) ++at;
    if (at == text.size()) {
      if (is_all) end = ListEnd::between_events;
      return at;
    }
    if (text[at] == ']') {
      end = ListEnd::closed;
      return at + 1;
    }
    const Extent extent = text[at] == '{' ? extent_of(text.substr(at), true) : Extent{Extent::End::at_damage};
    const std::size_t next = extent.end == Extent::End::whole     ? at + extent.size
                             : extent.end == Extent::End::not_yet ? npos
                                                                  : find_event_start(text, at + extent.size);
    if (next != npos) {
      pieces.push_back({at, next - at});
      at = next;
    } else if (is_all) {
      // What is no event and has none after it is a prompt, or the end of a code fence.
      end = text[at] == '{' ? ListEnd::within_an_event : ListEnd::between_events;
      return text.size();
    } else {
      return at;
    }
  }
}

}  // namespace

ListEnd read_event_list(PeekStream& input, const ReadSettings& settings, char usual_phase,
                        ChromeTrace& trace) {
  std::vector<Worker> workers(settings.workers);
  std::vector<Slot> slots(pipeline_slots(workers.size()));
  std::optional<ListEnd> end;
  const auto claim = [&](std::size_t index) {
    if (end) return false;
    Worker& worker = workers[index];
    worker.pieces.clear();
    for (std::size_t wanted = settings.window_size;; wanted *= 4) {
      const std::string_view text = input.peek(wanted);
      const std::size_t size = split(text, text.size() < wanted, worker.pieces, end);
      if (size > 0 || end) {
        worker.text = text.substr(0, size);
        input.skip(size);
        return true;
      }
      if (wanted >= event_size_limit) throw Failure("a JSON event is larger than the limit of 256 MiB");
    }
  };
  const auto prepare = [&](std::size_t index, std::size_t slot) {
    auto& [text, pieces, decoder] = workers[index];
    if (!decoder) decoder.emplace(trace.strings(), usual_phase);
    const std::string_view json = padded(text);
    EventBatch& batch = slots[slot];
    batch.clear();
    for (const Piece piece : pieces) decoder->decode(json.substr(piece.start, piece.size), batch);
  };
  run_pipeline({claim, prepare, [&](std::size_t slot) { trace.add(slots[slot]); }}, workers.size());
  return *end;
}

}  // namespace zonetrace::trace::chrome
