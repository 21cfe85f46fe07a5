#pragma once

#include <mutex>
#include <unordered_map>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/builder.hpp"
#include "trace/import/text/payload_decoder.hpp"
#include "trace/import/text/stored_text.hpp"
#include "trace/import/trace_dat/event_formats.hpp"
#include "trace/kernel/markers.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::trace_dat {

/// Records are kept as they are, and printed only when a payload is asked for.
class PrintedRecords final : public Payloads {
 public:
  PrintedRecords(std::shared_ptr<PackedText> records, std::unique_ptr<EventFormats> formats)
      : records_(std::move(records)), formats_(std::move(formats)) {}

  std::optional<std::string_view> read(PayloadRef payload, std::string& scratch) const override {
    const std::lock_guard lock(mutex_);
    const auto record = records_->read(payload, record_);
    if (!record) return std::nullopt;
    formats_->print(*record, scratch);
    return scratch;
  }
  Result<void> status() const override { return records_->status(); }

 private:
  std::shared_ptr<PackedText> records_;
  mutable std::mutex mutex_;
  std::unique_ptr<EventFormats> formats_;
  mutable std::string record_;
};

/// Turns records, in time order, into the builder's events.
class RecordDecoder {
 public:
  /// Takes the file's formats and symbols.
  RecordDecoder(DatFile& dat, Model& model, Builder& builder)
      : big_endian_(dat.big_endian),
        model_(model),
        builder_(builder),
        formats_(std::make_unique<EventFormats>(dat)) {
    for (std::string_view lines = dat.task_names; !lines.empty();) {
      std::string_view line = take_until(lines, '\n');
      const auto tid = take_integer<std::int32_t>(line);
      if (tid && skip_prefix(line, " ") && line != "<...>") task_names_.put(*tid, model.strings.intern(line));
    }
  }

  void add(Timestamp ts, const CpuData& source, std::string_view record) {
    const Kind& kind = kind_of(record, source.instance);
    const auto tid = std::max(static_cast<std::int32_t>(number_in(record.substr(4, 4), big_endian_)), no_id);
    Event event{.ts = ts,
                .payload = records_.add(record),
                .task = {tid, task_names_.find(tid)},
                .tgid = no_id,
                .cpu = source.cpu,
                .context = context_of(record[2]),
                .kind = kind.id};
    const RecordRole role = kind.type->role;
    if (kind.type->event == nullptr) {
      ++unknown_;
    } else if (source.instance != kind.instance && role == RecordRole::event &&
               kind.type->declared->has_meaning()) {
      ++repeated_;
    } else if (!decode(*kind.type, record, event)) {
      ++malformed_;
    }
    builder_.add(std::span(&event, 1));
    if (role == RecordRole::kernel_stack) {
      add_stack(kind, record, event);
    } else if (role != RecordRole::user_stack) {
      last_on_cpu_[event.cpu] = kind.type;
    }
  }

  /// Gives the model its payloads and the diagnostics about records.
  void finish() {
    using text::format_count;
    model_.add_diagnostic(
        {"unknown_events", unknown_, Harm::answers_may_be_wrong,
         format_count(unknown_, "event") + " whose format is missing from the file, or damaged"});
    model_.add_diagnostic(
        {"malformed_events", malformed_, Harm::answers_may_be_wrong,
         format_count(malformed_, "event") + " with fields missing, kept only in the event table"});
    model_.add_diagnostic({"repeated_events", repeated_, Harm::answers_may_be_wrong,
                           format_count(repeated_, "event") +
                               " of a kind that another instance logs too, kept only in the event table",
                           "Enable each kind of event in one instance only."});
    model_.add_diagnostic({"unnested_markers", unnested_markers_, Harm::harmless,
                           format_count(unnested_markers_, "marker") +
                               " of slices within traced calls, kept only in the event table"});
    model_.payloads = std::make_shared<PrintedRecords>(records_.finish(), std::move(formats_));
  }

 private:
  static Context context_of(char flags) {
    constexpr int unsupported = 0x02;
    // Newer kernels use that bit for a lazy reschedule (trace_events.h, trace_flag_type), and all that set it
    // for its old meaning set no other.
    return flags == unsupported ? Context::unknown : context_of_bits(static_cast<std::uint8_t>(flags));
  }

  struct Kind {
    const RecordType* type = nullptr;
    std::uint16_t id = 0;
    /// The first tracing instance that logged it.
    std::uint32_t instance = 0;
  };

  const Kind& kind_of(std::string_view record, std::uint32_t instance) {
    const std::uint16_t id = formats_->type_id(record);
    Kind& kind = kinds_[id];
    if (kind.type == nullptr) {
      const RecordType& type = formats_->type(id);
      kind = {&type, event_kind(model_, type.name), instance};
    }
    return kind;
  }

  bool decode(const RecordType& type, std::string_view record, Event& event) {
    switch (type.role) {
      case RecordRole::marker:
        return decode_marker(formats_->text_of(*type.subject, record), event);
      case RecordRole::call:
        ++open_calls_[event.task.tid];
        event.detail = event::Begin{no_id, function_at(formats_->number_of(*type.subject, record))};
        return true;
      case RecordRole::call_return:
        if (std::int64_t& open = open_calls_[event.task.tid]; open > 0) --open;
        event.detail = event::End{};
        return true;
      default:
        if (!type.declared->has_meaning()) return true;
    }
    if (type.declared->meaning != nullptr) {
      formats_->read(type, record, values_);
      if (set_detail(event, type.declared->meaning(names_, values_))) return true;
    }
    // Only its format says what a trace_printk() or a driver's marker holds, or a record with other fields.
    formats_->print(record, text_);
    return decoder_.decode_unpadded(kernel::type_named(type.name), text_, event);
  }

  bool decode_marker(std::string_view text, Event& event) {
    if (!decoder_.decode_unpadded(kernel::type_named(kernel::marker_writer), text, event)) return false;
    // The call that wrote it ends before its slice does.
    const bool is_slice = std::holds_alternative<event::Begin>(event.detail) ||
                          std::holds_alternative<event::End>(event.detail);
    if (is_slice && open_calls_[event.task.tid] > 0) {
      event.detail = std::monostate();
      ++unnested_markers_;
    }
    return true;
  }

  StringId function_at(std::uint64_t address) {
    StringId name = functions_.find(address);
    if (name == none)
      functions_.put(address, name = model_.strings.intern(formats_->symbols().name_of(address)));
    return name;
  }

  /// A stack belongs to the event before it, and becomes a sample of that event.
  void add_stack(const Kind& kind, std::string_view record, const Event& event) {
    const RecordType* cause = last_on_cpu_[event.cpu];
    const std::vector<std::uint64_t> callers = formats_->callers(*kind.type, record);
    if (cause == nullptr || callers.empty()) return;
    const StringId kernel = model_.strings.intern("[kernel.kallsyms]");
    StackId stack = none;
    for (std::size_t i = callers.size(); i-- > 0;)
      stack = model_.stacks.intern({stack, function_at(callers[i]), kernel});
    builder_.add(AppEvent{event.ts, no_id, event.task.tid,
                          app::Sample{stack, event.cpu, model_.strings.intern(cause->name)}});
  }

  const bool big_endian_;
  Model& model_;
  Builder& builder_;
  std::unique_ptr<EventFormats> formats_;
  PayloadDecoder decoder_{model_.strings};
  PayloadStore records_;
  FlatMap<std::int32_t> task_names_;
  FlatMap<std::uint64_t> functions_;
  std::unordered_map<std::int32_t, std::int64_t> open_calls_;
  PerId<Kind> kinds_;
  PerId<const RecordType*> last_on_cpu_;
  kernel::Names names_{model_.strings};
  kernel::Values values_;
  std::string text_;
  std::int64_t unknown_ = 0;
  std::int64_t malformed_ = 0;
  std::int64_t repeated_ = 0;
  std::int64_t unnested_markers_ = 0;
};

}  // namespace zonetrace::trace::trace_dat
