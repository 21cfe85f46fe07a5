#include "trace/import/text/text_reader.hpp"

#include "runtime/text/quantities.hpp"
#include "trace/import/common/pipeline.hpp"
#include "trace/import/text/side_lines.hpp"
#include "trace/import/text/windows.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// True under a header that names a tracer other than `nop`: its function lines are then what was recorded.
bool traces_functions(std::string_view head) {
  constexpr std::string_view label = "# tracer:";
  const std::size_t at = find_any_case(head, label);
  return at != npos && !starts_with_any_case(trim_front(head.substr(at + label.size())), "nop");
}

}  // namespace

/// One reading of the whole text into a new model.
class FtraceText::Pass {
 public:
  Pass(FtraceText& text, const OtherEvents& others)
      : text_(text), others_(others), workers_(settings_.workers), slots_(pipeline_slots(settings_.workers)) {
    if (text.stored_) {
      source_ = windows_of(*text.stored_, settings_.window_size);
    } else {
      text.stored_ = keep_in_ = std::make_shared<PackedText>();
      source_ = windows_of(*text.bytes_.stream, text.bytes_.containers, settings_.window_size);
    }
    model_->payloads = text.stored_;
    others.merge_into(builder_);
  }

  /// Null if the events were in more disorder than the sorter can mend.
  std::unique_ptr<Model> run() {
    const ContainerReport& containers = text_.bytes_.containers;
    run_pipeline({std::bind_front(&Pass::claim, this), std::bind_front(&Pass::prepare, this),
                  std::bind_front(&Pass::commit, this)},
                 workers_.size());
    sorter_.finish();
    if (sorter_.overtaken()) return nullptr;
    if (model_->events.ts.empty() && others_.empty()) side_lines_.refuse(containers);
    side_lines_.finish(containers);
    if (model_->events.ts.empty()) return std::move(model_);
    model_->add_diagnostic({"out_of_order", sorter_.steps_back(), Harm::harmless,
                            text::format_count(sorter_.steps_back(), "event") +
                                " earlier than the line before; all were put in time order"});
    builder_.finish(side_lines_.listed_tasks());
    return std::move(model_);
  }

 private:
  // Apart in memory, or threads would slow each other by sharing a cache line.
  struct alignas(128) Worker {
    WindowBuffer buffer;
    WindowParser parser;
  };

  struct alignas(128) Slot {
    Batch batch;
    std::vector<PackedText::Piece> packed;
    std::uint64_t text_end = 0;
    bool ascending = false;
  };

  bool claim(std::size_t worker) { return source_->claim(workers_[worker].buffer); }

  void prepare(std::size_t worker, std::size_t slot) {
    auto& [buffer, parser] = workers_[worker];
    source_->fill(buffer);
    if (!parser) parser = window_parser(*model_, text_.keep_functions_);
    parser(buffer.window, slots_[slot].batch);
    slots_[slot].ascending = EventSorter::ascend(slots_[slot].batch.events);
    slots_[slot].text_end = buffer.window.offset + buffer.window.text.size();
    if (keep_in_) slots_[slot].packed = PackedText::pack(buffer.window.text, buffer.window.offset);
  }

  void commit(std::size_t index) {
    Slot& slot = slots_[index];
    if (keep_in_) {
      settings_.check_unpacked_size(slot.text_end);
      keep_in_->append(std::move(slot.packed));
    }
    side_lines_.read(slot.batch);
    sorter_.add(slot.batch.events, slot.ascending);
    settings_.progress(slot.text_end);
  }

  const FtraceText& text_;
  const OtherEvents& others_;
  const ReadSettings& settings_ = text_.bytes_.settings;
  std::unique_ptr<WindowSource> source_;
  /// Set if the text could not be read again otherwise.
  std::shared_ptr<PackedText> keep_in_;
  std::unique_ptr<Model> model_ = others_.new_model();
  Builder builder_{*model_};
  EventSorter sorter_{builder_, text_.events_held_};
  SideLineReader side_lines_{*model_, builder_};
  std::vector<Worker> workers_;
  std::vector<Slot> slots_;
};

FtraceText::FtraceText(TraceBytes bytes)
    : bytes_(std::move(bytes)), keep_functions_(traces_functions(bytes_.stream->peek(4096))) {
  if (bytes_.plain_file) stored_ = std::make_shared<FileText>(bytes_.plain_file);
}

std::unique_ptr<Model> FtraceText::read(const OtherEvents& others) {
  if (std::unique_ptr<Model> model = Pass(*this, others).run()) return model;
  events_held_ = EventSorter::hold_all;
  return Pass(*this, others).run();
}

const Format ftrace_text_format{[](std::string_view head) { return find_event_line(head) != npos; },
                                [](TraceBytes bytes) { return FtraceText(std::move(bytes)).read(); }, true};

}  // namespace zonetrace::trace
