#include "trace/import/chrome/chrome_trace.hpp"

#include <fmt/format.h>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/app_order.hpp"
#include "trace/import/chrome/json.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace::chrome {
namespace {

/// What to add to a time of the JSON to get the kernel's, if a `trace_event_clock_sync` marker says.
/// atrace writes its monotonic time as `parent_ts` (atrace.cpp).
std::optional<std::int64_t> clock_offset(const Model& kernel, std::span<const ClockSync> syncs) {
  constexpr std::size_t longest_marker = 160;
  std::optional<std::int64_t> by_parent_clock;
  std::string scratch;
  for (std::size_t row = 0; row < kernel.events.ts.size(); ++row) {
    if (kernel.events.target[row] != none || kernel.events.payload[row].size() > longest_marker) continue;
    std::string_view payload = kernel.payloads->read(kernel.events.payload[row], scratch).value_or("");
    std::string_view mark = trim(take_after_last(payload, clock_sync_label).value_or(""));
    if (skip_prefix(mark, "name=")) {
      for (const ClockSync& sync : syncs) {
        if (sync.id == mark) return kernel.events.ts[row] - sync.ts;
      }
    } else if (skip_prefix(mark, "parent_ts=") && !by_parent_clock) {
      // 0 says that the clocks are the same; the first systrace.py ends each page with it (html_suffix).
      if (const auto parent = scaled_decimal(mark, 9))
        by_parent_clock = *parent == 0 ? 0 : kernel.events.ts[row] - *parent;
    }
    if (by_parent_clock && syncs.empty()) break;
  }
  return by_parent_clock;
}

}  // namespace

std::int32_t ChromeTrace::numbered(std::int32_t id) {
  if (id >= no_id) return id;
  if (numbers_.find(id) == none) numbers_.put(id, static_cast<std::uint32_t>(next_number_++));
  return static_cast<std::int32_t>(numbers_.find(id));
}

void ChromeTrace::add(const EventBatch& batch) {
  if (events_.size() + batch.events.size() > 1'000'000'000) {
    throw Failure("more than 1,000,000,000 JSON events, which is the limit; split the file");
  }
  const std::size_t args_start = model_->app_slices.args_text.size();
  model_->app_slices.args_text += batch.args_text;
  for (AppEvent event : batch.events) {
    if (auto* slice = std::get_if<app::Slice>(&event.detail)) {
      slice->args = {args_start + slice->args.offset(), slice->args.size()};
      has_unfinished_slices_ = has_unfinished_slices_ || slice->unfinished;
    }
    has_samples_ = has_samples_ || std::holds_alternative<app::Sample>(event.detail);
    const std::int32_t pid = std::exchange(event.pid, numbered(event.pid));
    const std::int32_t tid = std::exchange(event.tid, numbered(event.tid));
    events_.push_back(event);
    if ((pid >= no_id && tid >= no_id) || named_by_word_.put(mix(hash_of(pid), hash_of(tid)), 0) != none)
      continue;
    if (pid < no_id) word_names_.push_back({event.pid, no_id, text_of_id(pid)});
    if (tid < no_id) word_names_.push_back({event.pid, event.tid, text_of_id(tid)});
  }
  names_.insert(names_.end(), batch.names.begin(), batch.names.end());

  totals_.clock_syncs.insert(totals_.clock_syncs.end(), batch.clock_syncs.begin(), batch.clock_syncs.end());
  totals_.profile_parts.insert(totals_.profile_parts.end(), batch.profile_parts.begin(),
                               batch.profile_parts.end());
  for (const auto& [phase, count] : batch.skipped) totals_.skipped[phase] += count;
  if (totals_.malformed == 0) totals_.first_malformed = batch.first_malformed;
  totals_.malformed += batch.malformed;
  totals_.oversized_args += batch.oversized_args;
  totals_.overflows += batch.overflows;
}

void ChromeTrace::add_frame(StringId key, StringId parent, StringId function, StringId module) {
  frame_rows_.put(key, static_cast<RowId>(frames_.size()));
  frames_.push_back({parent, {none, function, module}});
}

StackId ChromeTrace::stack_of(StringId key) {
  std::vector<RowId> unresolved;
  RowId row = frame_rows_.find(key);
  for (; row != none && !std::exchange(frames_[row].seen, true);
       row = frame_rows_.find(frames_[row].parent)) {
    unresolved.push_back(row);
  }
  StackId stack = row == none ? none : frames_[row].stack;
  for (; !unresolved.empty(); unresolved.pop_back()) {
    Frame& frame = frames_[unresolved.back()];
    frame.frame.caller = stack;
    stack = frame.stack = model_->stacks.intern(frame.frame);
  }
  return stack;
}

void ChromeTrace::confirm_unfinished_slices() {
  std::map<std::pair<std::int32_t, std::int32_t>, Timestamp> last_starts;
  for (std::size_t place = order_.size(); place-- > 0;) {
    AppEvent& event = events_[order_[place]];
    auto* slice = std::get_if<app::Slice>(&event.detail);
    if (slice == nullptr) continue;
    const Timestamp last_start = last_starts.try_emplace({event.pid, event.tid}, event.ts).first->second;
    slice->unfinished = slice->unfinished && last_start <= event.ts + slice->dur;
  }
}

void ChromeTrace::settle(std::int64_t shift) {
  // Only now, or the numbers would depend on where the batches of events end.
  for (ListedTask& name : names_) name = {numbered(name.pid), numbered(name.tid), name.name};
  names_.insert(names_.begin(), word_names_.begin(), word_names_.end());
  order_ = put_in_order(events_, model_->strings);
  if (has_unfinished_slices_) confirm_unfinished_slices();
  if (const Timestamp first = events_[order_.front()].ts + shift; first < 0) {
    shift -= first;
    model_->add_diagnostic({"shifted_times", 1, Harm::harmless,
                            fmt::format("some times were negative, so all of the JSON's were moved {} later",
                                        text::format_duration(-first))});
  }
  for (RowId row = 0; row < events_.size() && (shift != 0 || has_samples_); ++row) {
    events_[row].ts += shift;
    auto* sample = std::get_if<app::Sample>(&events_[row].detail);
    if (sample == nullptr || sample->stack == none) continue;
    sample->stack = stack_of(sample->stack);
    missing_stacks_ += sample->stack == none ? 1 : 0;
  }
}

std::unique_ptr<Model> ChromeTrace::into_model(const std::string& cut) && {
  if (empty() && !cut.empty()) throw Failure("no events could be read: " + cut);
  if (empty() && totals_.malformed > 0) {
    throw Failure("it is JSON, but no event in it could be read; the first try was " +
                  totals_.first_malformed);
  }
  if (empty() && timeless_samples_ > 0)
    throw Failure("no events: its V8 samples lack the start of their profile");
  if (empty()) throw Failure("no events: it is Chrome's JSON, with no slice, counter, sample or kernel text");
  settle(0);
  Builder builder(*model_);
  for (const ListedTask& name : names_) builder.state_name(name);
  for (std::string_view lines = annotations_; !lines.empty();)
    builder.add_annotation(take_until(lines, '\n'));
  // Time order jumps between the threads' parts of the file.
  constexpr std::size_t fetched_ahead = 16;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    if (i + fetched_ahead < order_.size()) __builtin_prefetch(&events_[order_[i + fetched_ahead]]);
    builder.add(events_[order_[i]]);
  }
  model_->metadata.emplace(model_->metadata.begin(), "format", "chrome");
  report_cut(*model_, cut);
  report(*model_);
  builder.finish({});
  return std::move(model_);
}

std::unique_ptr<Model> ChromeTrace::with_kernel_text(TraceBytes bytes) && {
  const std::string& cut = bytes.containers.cut;
  FtraceText text(std::move(bytes));
  std::unique_ptr<Model> model = text.read(*this);
  // Only now is it known whether a page holds JSON too, and how the two clocks differ.
  if (!empty() && !is_aligned()) {
    if (model->events.ts.empty()) {
      std::unique_ptr<Model> json = std::move(*this).into_model(cut);
      for (const Diagnostic& of_text : model->diagnostics) {
        if (of_text.name != "truncated" || cut.empty()) json->add_diagnostic(of_text);
      }
      return json;
    }
    align_with(*std::exchange(model, nullptr));
    model = text.read(*this);
  }
  report(*model);
  return model;
}

bool ChromeTrace::overlaps(const Model& kernel, std::int64_t shift) const {
  return std::abs(shift) < time_limit &&
         std::any_of(events_.begin(), events_.end(), [&](const AppEvent& event) {
           return event.ts + shift >= kernel.first_ts() && event.ts + shift <= kernel.last_ts();
         });
}

void ChromeTrace::align_if_evident(std::string excerpt) {
  ContainerReport none_around;
  const ReadSettings settings{.size_limit = json_size_limit};
  const Input lines = std::make_shared<PeekStream>(std::move(excerpt));
  std::unique_ptr<Model> kernel;
  try {
    kernel = ftrace_text_format.read({lines, nullptr, none_around, settings});
  } catch (const Failure&) {
    // It has no event. The whole text may, or else gives the error.
    return;
  }
  const std::int64_t shift = clock_offset(*kernel, totals_.clock_syncs).value_or(0);
  if (overlaps(*kernel, shift)) settle(shift);
}

void ChromeTrace::align_with(const Model& kernel) {
  const auto offset = clock_offset(kernel, totals_.clock_syncs);
  // The marker of a tool that recorded the kernel alone may name a clock that the JSON is not on.
  const bool trusted =
      offset && std::abs(*offset) < time_limit && (overlaps(kernel, *offset) || !overlaps(kernel, 0));
  const std::int64_t shift = trusted ? *offset : 0;
  model_->add_diagnostic({"unaligned_clocks", overlaps(kernel, shift) ? 0 : 1, Harm::answers_may_be_wrong,
                          "no JSON event falls within the kernel text's times, so their clocks may differ",
                          "Write 'trace_event_clock_sync: parent_ts=SECONDS' to trace_marker."});
  settle(shift);
}

std::unique_ptr<Model> ChromeTrace::new_model() const {
  auto model = std::make_unique<Model>();
  if (!is_aligned()) return model;
  for (StringId id = 0; id < model_->strings.size(); ++id) model->strings.intern(model_->strings[id]);
  model->app_slices.args_text = model_->app_slices.args_text;
  model->stacks = model_->stacks;
  model->metadata = model_->metadata;
  model->diagnostics = model_->diagnostics;
  return model;
}

void ChromeTrace::merge_into(Builder& builder) const {
  if (!is_aligned()) return;
  for (const ListedTask& name : names_) builder.state_name(name);
  std::vector<AppEvent> sorted;
  sorted.reserve(order_.size());
  for (const RowId row : order_) sorted.push_back(events_[row]);
  builder.merge_in(std::move(sorted));
}

void ChromeTrace::report(Model& model) const {
  std::int64_t skipped = 0;
  std::vector<std::string> kinds;
  for (const auto& [phase, count] : totals_.skipped) {
    skipped += count;
    kinds.push_back(fmt::format("{} of '{}'", text::format_count(count), phase));
  }
  model.add_diagnostic({"skipped_json_events", skipped, Harm::harmless,
                        fmt::format("{} of phases that no table holds, such as objects and memory dumps: {}",
                                    text::format_count(skipped, "JSON event"), fmt::join(kinds, ", "))});
  model.add_diagnostic(
      {"malformed_json_events", totals_.malformed, Harm::answers_may_be_wrong,
       fmt::format("{} could not be read, first: {}", text::format_count(totals_.malformed, "JSON event"),
                   totals_.first_malformed),
       "An event is a JSON object with 'ph', and with 'ts' in microseconds."});
  model.add_diagnostic({"oversized_args", totals_.oversized_args, Harm::harmless,
                        text::format_count(totals_.oversized_args, "slice") +
                            " with more than 1 MiB of args, which were left out"});
  model.add_diagnostic({"skipped_json_members", std::ssize(skipped_members_), Harm::harmless,
                        fmt::format("no table holds the events in {}", fmt::join(skipped_members_, ", "))});
  model.add_diagnostic(
      {"missing_stacks", missing_stacks_, Harm::harmless,
       text::format_count(missing_stacks_, "sample") + " whose stack is missing or damaged"});
  model.add_diagnostic(
      {"lost_samples", timeless_samples_, Harm::answers_may_be_wrong,
       text::format_count(timeless_samples_, "V8 sample") +
           " left out, because the start of their profile or a step of its time is missing"});
  model.add_diagnostic({"full_buffers", totals_.overflows, Harm::answers_may_be_wrong,
                        "events were lost, because Chrome's buffer was full in " +
                            text::format_count(totals_.overflows, "case"),
                        "Record fewer categories, or for less time."});
}

}  // namespace zonetrace::trace::chrome
