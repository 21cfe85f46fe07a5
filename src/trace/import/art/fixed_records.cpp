#include <fmt/core.h>

#include <algorithm>

#include "runtime/text/quantities.hpp"
#include "trace/import/art/method_file.hpp"
#include "trace/model/failure.hpp"

// Versions 1 to 3: a thread, a method with its action, and one or two times in 32 bits of microseconds.
namespace zonetrace::trace::art {
namespace {

/// In microseconds: 71.6 minutes.
constexpr std::int64_t clock_turn = std::int64_t{1} << 32;

/// The time with these low bits that follows `last`. A thread reads the clock before it takes its place in
/// the file, so a small step back is no turn of the clock.
std::int64_t unwrapped(std::int64_t last, std::int64_t low_bits) {
  constexpr std::int64_t most_back = 10'000'000;
  const std::int64_t earliest = std::max<std::int64_t>(last - most_back, 0);
  const std::int64_t time = earliest + ((low_bits - earliest) & (clock_turn - 1));
  return time < static_cast<std::int64_t>(time_limit / 1000) ? time : last;
}

class FixedRecords {
 public:
  FixedRecords(Bytes bytes, MethodFile& file) : bytes_(bytes), file_(file) {}

  void read() {
    read_header();
    while (bytes_.has(1) && file_.cut.empty()) read_next();
    if (const auto stated = file_.summary.records; file_.cut.empty() && stated > count_) {
      file_.cut = fmt::format("the file stops after {} of its {}", text::format_count(count_),
                              text::format_count(*stated, "record"));
    }
    // A streamed file names its clock last, and one that is cut off most likely has the default.
    const bool is_cpu = file_.summary.clock == Clock::thread_cpu;
    file_.clock = has_two_times_ ? Clock::dual : is_cpu ? Clock::thread_cpu : Clock::wall;
    settle_times();
  }

 private:
  void read_header() {
    constexpr std::size_t read_so_far = 18;
    const std::uint64_t records_at = bytes_.number<2>();
    const std::uint64_t start = bytes_.number<8>();
    const std::uint64_t stated_size = bytes_.number<2>();
    record_size_ = file_.version == 1 ? 9 : file_.version == 2 ? 10 : stated_size;
    if (records_at < read_so_far || start >= time_limit / 1000 || (file_.version == 3 && record_size_ < 10))
      throw Failure("the header of this method trace's records is damaged");
    bytes_.take(records_at - read_so_far);
    file_.start = static_cast<std::int64_t>(start) * 1000;
    has_two_times_ = record_size_ >= 14 && file_.summary.clock.value_or(Clock::dual) == Clock::dual;
  }

  void read_next() {
    const std::size_t position = bytes_.position();
    if (file_.is_streamed && bytes_.rest().starts_with(std::string_view("\0\0", 2))) return read_name();
    if (!bytes_.has(record_size_)) {
      file_.cut = cut_at(position);
      return;
    }
    Bytes record(bytes_.take(record_size_));
    const auto thread =
        static_cast<std::uint32_t>(file_.version == 1 ? record.number<1>() : record.number<2>());
    const std::uint64_t method = record.number<4>();
    const auto action = static_cast<Action>(method & 3);
    if (action == Action::invalid) {
      file_.cut = damage_at(position, "a record is no entry, exit or unwind");
      return;
    }
    ++count_;
    if (thread == 0) {
      ++file_.blank_records;
      return;
    }
    const auto first = static_cast<std::int64_t>(record.number<4>());
    const auto last = has_two_times_ ? static_cast<std::int64_t>(record.number<4>()) : first;
    if (thread != last_id_) last_thread_ = &file_.thread(last_id_ = thread);
    latest_ = std::max(latest_, unwrapped(latest_, last));
    last_thread_->records.push_back({unwrapped(latest_, last), first, file_.method(method & ~3U), action});
  }

  void read_name() {
    enum Kind : std::uint8_t { method = 1, thread = 2, summary = 3 };
    const std::size_t position = bytes_.position();
    bytes_.take(2);
    std::optional<std::string_view> text;
    if (const std::uint64_t kind = bytes_.has(3) ? bytes_.number<1>() : 0; kind == method) {
      if (text = bytes_.counted<2>(); text) read_method_line(*text, file_);
    } else if (kind == thread) {
      TracedThread& named = file_.thread(static_cast<std::uint32_t>(bytes_.number<2>()));
      if (text = bytes_.counted<2>(); text) named.name = *text;
    } else if (kind == summary) {
      if (text = bytes_.counted<4>(); text) read_text_part(*text, file_);
      if (text && bytes_.has(1)) file_.cut = damage_at(bytes_.position(), "more follows the closing summary");
    } else if (bytes_.has(3)) {
      file_.cut = damage_at(position, "a record is of no known kind");
      return;
    }
    if (!text) file_.cut = cut_at(position);
  }

  /// Turns microseconds into nanoseconds. So far the wall clock was unwrapped in file order, which holds
  /// until Android 14 and is then seen to fit the trace's length. Later, each thread has a buffer of its own.
  void settle_times() {
    const std::int64_t elapsed = file_.summary.elapsed.value_or(0) / 1000;
    const bool has_wrapped = elapsed >= clock_turn && file_.clock != Clock::thread_cpu;
    const bool by_file_order = has_wrapped && latest_ <= elapsed && elapsed - latest_ < clock_turn;
    const bool may_wrap = !file_.summary.elapsed || elapsed >= clock_turn;
    file_.may_lack_wraps = has_wrapped && !by_file_order;
    for (TracedThread& thread : file_.threads) {
      std::int64_t wall = 0;
      std::int64_t cpu = 0;
      for (Record& record : thread.records) {
        wall = by_file_order ? record.wall : unwrapped(may_wrap ? wall : 0, record.wall);
        cpu = unwrapped(may_wrap ? cpu : 0, record.cpu);
        record.wall = file_.clock == Clock::thread_cpu ? 0 : wall * 1000;
        record.cpu = file_.clock == Clock::wall ? 0 : cpu * 1000;
      }
    }
  }

  Bytes bytes_;
  MethodFile& file_;
  std::size_t record_size_ = 0;
  bool has_two_times_ = false;
  std::int64_t count_ = 0;
  std::int64_t latest_ = 0;
  std::uint32_t last_id_ = 0;
  TracedThread* last_thread_ = nullptr;
};

}  // namespace

void read_fixed_records(Bytes bytes, MethodFile& file) { FixedRecords(bytes, file).read(); }

}  // namespace zonetrace::trace::art
