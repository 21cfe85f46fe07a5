#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "trace/import/chrome/v8_profiles.hpp"
#include "trace/import/text/text_reader.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::chrome {

inline constexpr std::string_view clock_sync_label = "trace_event_clock_sync: ";

/// A pid or tid that is a word or too large stands as this, until it is given a number.
inline std::int32_t id_standing_for(StringId text) { return -2 - static_cast<std::int32_t>(text); }
inline StringId text_of_id(std::int32_t id) { return static_cast<StringId>(-2 - id); }

/// A moment that the kernel text marks under the same id.
struct ClockSync {
  std::string id;
  Timestamp ts;
};

/// What a run of events decodes to. A sample's `stack` is still the StringId of its key in `stackFrames`.
struct EventBatch {
  std::vector<AppEvent> events;
  /// The events' args count from the start of this.
  std::string args_text;
  std::vector<ListedTask> names;
  std::vector<ClockSync> clock_syncs;
  std::vector<ProfilePart> profile_parts;
  /// By phase.
  std::map<char, std::int64_t> skipped;
  std::int64_t malformed = 0;
  std::string first_malformed;
  std::int64_t oversized_args = 0;
  /// Chrome's notices that its buffer was full.
  std::int64_t overflows = 0;

  void add(const AppEvent& at, const auto& detail) { events.push_back({at.ts, at.pid, at.tid, detail}); }

  void count_malformed(std::string_view text) {
    constexpr std::size_t longest_quote = 120;
    if (malformed++ == 0) first_malformed = trim(text.substr(0, longest_quote));
  }

  /// The two that are large keep their memory.
  void clear() {
    events.clear();
    args_text.clear();
    *this = {std::move(events), std::move(args_text)};
  }
};

/// Gathers the events of Chrome's JSON, which come in any order, and hands them to a builder.
class ChromeTrace final : public OtherEvents {
 public:
  StringPool& strings() { return model_->strings; }
  bool empty() const override { return events_.empty(); }

  /// In file order.
  void add(const EventBatch& batch);
  /// An entry of `stackFrames`; `parent` is another's key, or `none`.
  void add_frame(StringId key, StringId parent, StringId function, StringId module);
  std::size_t frame_count() const { return frames_.size(); }
  /// A member of the file's object that holds events of a kind that is not read.
  void count_skipped_member(std::string_view key) { skipped_members_.emplace_back(key); }
  /// After the last event of a file, whose profiles' parts may come in any order.
  void join_profiles() { timeless_samples_ += add_profiles(std::exchange(totals_.profile_parts, {}), *this); }
  void add_fact(std::string name, std::string value) { model_->add_fact(std::move(name), std::move(value)); }
  /// The lines that `convert` writes here if there is no kernel text to hold them.
  void add_annotations(std::string_view lines) { annotations_ += lines; }

  /// The tables of these events alone; `cut` is why they stop early. Throws Failure if there are none.
  std::unique_ptr<Model> into_model(const std::string& cut) &&;

  /// The tables of these events and of the kernel text that was recorded with them. Reading the text may
  /// still add events, as in a systrace page.
  std::unique_ptr<Model> with_kernel_text(TraceBytes text) &&;
  /// Moves the events to the kernel's clock, if these lines of its text leave no doubt about that. Its ends
  /// and its clock markers nearly always do, which spares reading it twice.
  void align_if_evident(std::string excerpt);

 private:
  struct Frame {
    StringId parent;
    StackFrame frame;
    StackId stack = none;
    bool seen = false;
  };

  bool is_aligned() const { return !order_.empty(); }
  void align_with(const Model& kernel);
  /// Until the events are aligned, these two leave them out.
  std::unique_ptr<Model> new_model() const override;
  void merge_into(Builder& builder) const override;
  /// Says what could not be read.
  void report(Model& model) const;
  std::int32_t numbered(std::int32_t id);
  bool overlaps(const Model& kernel, std::int64_t shift) const;
  StackId stack_of(StringId key);
  /// Another program's args may happen to say "open" too, but its thread then goes on after the slice.
  void confirm_unfinished_slices();
  /// Resolves stacks, sorts, and adds `shift` to every time, or more if some would be negative.
  void settle(std::int64_t shift);

  std::unique_ptr<Model> model_ = std::make_unique<Model>();
  ColumnArray<AppEvent> events_;
  std::vector<RowId> order_;
  std::vector<ListedTask> names_;
  /// The number for each id that is a word, and the names that those words give.
  FlatMap<std::int32_t> numbers_;
  std::int32_t next_number_ = 2'000'000'000;
  FlatMap<std::uint64_t> named_by_word_;
  std::vector<ListedTask> word_names_;
  FlatMap<StringId> frame_rows_;
  std::vector<Frame> frames_;
  std::string annotations_;
  bool has_samples_ = false;
  bool has_unfinished_slices_ = false;
  std::int64_t missing_stacks_ = 0;
  std::int64_t timeless_samples_ = 0;
  std::vector<std::string> skipped_members_;
  /// Only its counts, clock syncs and profiles.
  EventBatch totals_;
};

}  // namespace zonetrace::trace::chrome
