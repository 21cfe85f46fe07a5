#include "trace/import/text_reader.hpp"

#include <optional>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/event_sorter.hpp"
#include "trace/import/chrome/chrome_trace.hpp"
#include "trace/import/pipeline.hpp"
#include "trace/import/text/side_lines.hpp"
#include "trace/import/text/windows.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

bool has_chrome_events(const ContainerReport& containers) {
  return containers.chrome_events && !containers.chrome_events->empty();
}

/// One reading of the whole text into a new model.
class TextPass final : public PipelineStages {
 public:
  struct Plan {
    const ReadSettings& settings;
    bool keep_functions;
    std::size_t events_held = EventSorter::hold_few;
    /// Where to keep the text, if it cannot be read again.
    PackedText* keep_in = nullptr;
    const chrome::ChromeTrace* beside = nullptr;
  };

  TextPass(std::unique_ptr<WindowSource> source, const Plan& plan)
      : source_(std::move(source)),
        plan_(plan),
        sorter_(builder_, plan.events_held),
        workers_(plan.settings.workers),
        slots_(pipeline_slots(plan.settings.workers)) {
    if (plan.beside != nullptr) plan.beside->merge_into(builder_);
  }

  /// Null if the events were in more disorder than the plan can mend.
  std::unique_ptr<Model> run(const ContainerReport& containers) {
    run_pipeline(*this, workers_.size());
    sorter_.finish();
    if (sorter_.overtaken()) return nullptr;
    if (model_->events.ts.empty() && !has_chrome_events(containers)) side_lines_.refuse(containers);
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
    std::optional<WindowParser> parser;
  };

  struct alignas(128) Slot {
    Batch batch;
    std::vector<PackedText::Piece> packed;
    std::uint64_t text_end = 0;
    bool ascending = false;
  };

  bool claim(std::size_t worker) override { return source_->claim(workers_[worker].buffer); }

  void prepare(std::size_t worker, std::size_t slot) override {
    auto& [buffer, parser] = workers_[worker];
    source_->fill(buffer);
    if (!parser) parser.emplace(*model_, plan_.keep_functions);
    parser->parse(buffer.window, slots_[slot].batch);
    slots_[slot].ascending = EventSorter::ascend(slots_[slot].batch.events);
    slots_[slot].text_end = buffer.window.offset + buffer.window.text.size();
    if (plan_.keep_in != nullptr)
      slots_[slot].packed = PackedText::pack(buffer.window.text, buffer.window.offset);
  }

  void commit(std::size_t index) override {
    Slot& slot = slots_[index];
    if (plan_.keep_in != nullptr) {
      plan_.settings.check_unpacked_size(slot.text_end);
      plan_.keep_in->append(std::move(slot.packed));
    }
    side_lines_.read(slot.batch);
    sorter_.add(slot.batch.events, slot.ascending);
    plan_.settings.progress(slot.text_end);
  }

  std::unique_ptr<WindowSource> source_;
  const Plan plan_;
  std::unique_ptr<Model> model_ =
      plan_.beside != nullptr ? plan_.beside->new_model() : std::make_unique<Model>();
  Builder builder_{*model_};
  EventSorter sorter_;
  SideLineReader side_lines_{*model_, builder_};
  std::vector<Worker> workers_;
  std::vector<Slot> slots_;
};

/// True under a header that names a tracer other than `nop`: its function lines are then what was recorded.
bool traces_functions(std::string_view head) {
  constexpr std::string_view label = "# tracer:";
  const std::size_t at = find_any_case(head, label);
  return at != npos && !starts_with_any_case(trim_front(head.substr(at + label.size())), "nop");
}

}  // namespace

std::unique_ptr<Model> read_text(TraceBytes bytes) {
  auto& [text, plain_file, containers, settings] = bytes;
  TextPass::Plan plan{.settings = settings, .keep_functions = traces_functions(text->peek(4096))};
  if (has_chrome_events(containers) && containers.chrome_events->is_aligned())
    plan.beside = containers.chrome_events.get();
  std::shared_ptr<StoredText> stored;
  std::unique_ptr<WindowSource> windows;
  if (plain_file) {
    stored = std::make_shared<FileText>(std::move(plain_file));
    windows = windows_of(*stored, settings.window_size);
  } else {
    auto packed = std::make_shared<PackedText>();
    plan.keep_in = packed.get();
    stored = std::move(packed);
    windows = windows_of(*text, containers, settings.window_size);
  }

  std::unique_ptr<Model> model = TextPass(std::move(windows), plan).run(containers);
  plan.keep_in = nullptr;
  const auto read_again = [&] {
    return TextPass(windows_of(*stored, bytes.settings.window_size), plan).run(bytes.containers);
  };
  if (!model) {
    plan.events_held = EventSorter::hold_all;
    model = read_again();
  }
  // Only now is it known whether a page holds JSON too, and how the two clocks differ.
  if (has_chrome_events(containers) && plan.beside == nullptr) {
    if (model->events.ts.empty()) {
      std::unique_ptr<Model> json = std::move(*containers.chrome_events).into_model(containers.cut);
      for (const Diagnostic& of_text : model->diagnostics) {
        if (of_text.name != "truncated" || containers.cut.empty()) json->add_diagnostic(of_text);
      }
      return json;
    }
    model->payloads = stored;
    containers.chrome_events->align_with(*std::exchange(model, nullptr));
    plan.beside = containers.chrome_events.get();
    model = read_again();
  }
  if (containers.chrome_events) containers.chrome_events->report(*model);
  model->payloads = std::move(stored);
  return model;
}

}  // namespace zonetrace::trace
