#include <deque>

#include "trace/import/common/pipeline.hpp"
#include "trace/import/logcat/log_assembler.hpp"
#include "trace/import/text/windows.hpp"

namespace zonetrace::trace {
namespace logcat {
namespace {

/// Parses windows on all threads. The messages stay in the text, as the payloads of ftrace text do.
class LogReader {
 public:
  LogReader(TraceBytes& bytes, Layout layout, const Bugreport& report)
      : bytes_(bytes),
        assembler_(*model_, layout, writers_, report),
        slots_(pipeline_slots(bytes.settings.workers)) {
    for (std::size_t worker = 0; worker < bytes.settings.workers; ++worker)
      workers_.emplace_back(layout, writers_);
    if (bytes.plain_file) {
      const auto text = std::make_shared<FileText>(bytes.plain_file);
      source_ = windows_of(*text, bytes.settings.window_size);
      model_->payloads = text;
    } else {
      model_->payloads = keep_in_ = std::make_shared<PackedText>();
      source_ = windows_of(*bytes.stream, bytes.containers, bytes.settings.window_size);
    }
    model_->log.text = model_->payloads;
  }

  std::unique_ptr<Model> read(std::string_view format) && {
    run_pipeline({[this](std::size_t worker) { return source_->claim(workers_[worker].buffer); },
                  std::bind_front(&LogReader::prepare, this), std::bind_front(&LogReader::commit, this)},
                 workers_.size());
    assembler_.finish(format, bytes_.containers);
    return std::move(model_);
  }

 private:
  // Apart in memory, or threads would slow each other by sharing a cache line.
  struct alignas(128) Worker {
    Worker(Layout layout, Writers& writers) : parser(layout, writers) {}

    WindowBuffer buffer;
    Parser parser;
  };

  struct alignas(128) Slot {
    ParsedWindow parsed;
    std::vector<PackedText::Piece> packed;
    std::uint64_t text_end = 0;
  };

  void prepare(std::size_t worker, std::size_t slot) {
    auto& [buffer, parser] = workers_[worker];
    source_->fill(buffer);
    parser.parse(buffer.window, slots_[slot].parsed);
    slots_[slot].text_end = buffer.window.offset + buffer.window.text.size();
    if (keep_in_) slots_[slot].packed = PackedText::pack(buffer.window.text, buffer.window.offset);
  }

  void commit(std::size_t index) {
    Slot& slot = slots_[index];
    if (keep_in_) {
      bytes_.settings.check_unpacked_size(slot.text_end);
      keep_in_->append(std::move(slot.packed));
    }
    assembler_.add(slot.parsed);
    bytes_.settings.progress(slot.text_end);
  }

  TraceBytes& bytes_;
  std::unique_ptr<Model> model_ = std::make_unique<Model>();
  Writers writers_{model_->strings};
  LogAssembler assembler_;
  std::unique_ptr<WindowSource> source_;
  /// Set if the text could not be read again otherwise.
  std::shared_ptr<PackedText> keep_in_;
  std::deque<Worker> workers_;
  std::vector<Slot> slots_;
};

std::unique_ptr<Model> read_logcat(TraceBytes bytes) {
  const Bugreport no_report;
  return LogReader(bytes, find_layout(bytes.stream->peek(head_size)).value_or(Layout()), no_report)
      .read("logcat");
}

std::unique_ptr<Model> read_bugreport(TraceBytes bytes) {
  Bugreport report;
  TraceBytes log{report.log_of(std::move(bytes.stream)), nullptr, bytes.containers, bytes.settings};
  // The sections before the log have become blank lines, which keep the numbers of the others.
  std::optional<Layout> layout;
  for (std::size_t size = head_size, seen = 0; !layout || layout->form == TimeForm::absent; size *= 4) {
    const std::string_view head = log.stream->peek(size);
    if (std::exchange(seen, head.size()) == head.size() || size > (64 << 20)) break;
    layout = find_layout(trim_front(head).substr(0, 4 * head_size));
  }
  return LogReader(log, layout.value_or(Layout()), report).read("bugreport");
}

}  // namespace
}  // namespace logcat

const Format logcat_format{[](std::string_view head) { return logcat::find_layout(head).has_value(); },
                           logcat::read_logcat, true};
const Format bugreport_format{logcat::is_bugreport, logcat::read_bugreport};

}  // namespace zonetrace::trace
