#include "trace/import/chrome/event_list.hpp"

#include <optional>

#include "trace/import/chrome/event_decoder.hpp"
#include "trace/import/chrome/json_extent.hpp"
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

class EventListPass final : public PipelineStages {
 public:
  EventListPass(PeekStream& input, const ReadSettings& settings, char usual_phase, ChromeTrace& trace)
      : input_(input),
        window_size_(settings.window_size),
        usual_phase_(usual_phase),
        trace_(trace),
        workers_(settings.workers),
        slots_(pipeline_slots(workers_.size())) {}

  ListEnd run() {
    run_pipeline(*this, workers_.size());
    return *end_;
  }

 private:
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

  /// Finds the whole pieces at the start of `text`, and says how many bytes they take.
  std::size_t split(std::string_view text, bool is_all, std::vector<Piece>& pieces) {
    for (std::size_t at = 0;;) {
      while (at < text.size() && (is_blank(text[at]) || text[at] == ',')) ++at;
      if (at == text.size()) {
        if (is_all) end_ = ListEnd::between_events;
        return at;
      }
      if (text[at] == ']') {
        end_ = ListEnd::closed;
        return at + 1;
      }
      const Extent extent =
          text[at] == '{' ? extent_of(text.substr(at), true) : Extent{Extent::End::at_damage};
      const std::size_t next = extent.end == Extent::End::whole ? at + extent.size
                               : extent.end == Extent::End::not_yet
                                   ? npos
                                   : find_event_start(text, at + extent.size);
      if (next != npos) {
        pieces.push_back({at, next - at});
        at = next;
      } else if (is_all) {
        // What is no event and has none after it is a prompt, or the end of a code fence.
        end_ = text[at] == '{' ? ListEnd::within_an_event : ListEnd::between_events;
        return text.size();
      } else {
        return at;
      }
    }
  }

  bool claim(std::size_t index) override {
    if (end_) return false;
    Worker& worker = workers_[index];
    worker.pieces.clear();
    for (std::size_t wanted = window_size_;; wanted *= 4) {
      const std::string_view text = input_.peek(wanted);
      const std::size_t size = split(text, text.size() < wanted, worker.pieces);
      if (size > 0 || end_) {
        worker.text = text.substr(0, size);
        input_.skip(size);
        return true;
      }
      if (wanted >= event_size_limit) throw Failure("a JSON event is larger than the limit of 256 MiB");
    }
  }

  void prepare(std::size_t index, std::size_t slot) override {
    auto& [text, pieces, decoder] = workers_[index];
    if (!decoder) decoder.emplace(trace_.strings(), usual_phase_);
    const std::string_view json = padded(text);
    EventBatch& batch = slots_[slot];
    batch.clear();
    for (const Piece piece : pieces) decoder->decode(json.substr(piece.start, piece.size), batch);
  }

  void commit(std::size_t slot) override { trace_.add(slots_[slot]); }

  PeekStream& input_;
  const std::size_t window_size_;
  const char usual_phase_;
  ChromeTrace& trace_;
  std::vector<Worker> workers_;
  std::vector<Slot> slots_;
  std::optional<ListEnd> end_;
};

}  // namespace

ListEnd read_event_list(PeekStream& input, const ReadSettings& settings, char usual_phase,
                        ChromeTrace& trace) {
  return EventListPass(input, settings, usual_phase, trace).run();
}

}  // namespace zonetrace::trace::chrome
