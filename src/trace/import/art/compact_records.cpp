#include <algorithm>

#include "trace/import/art/method_file.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

// Versions 4 and 5: packets of names, and blocks of one thread's records, each number a step in LEB128.
namespace zonetrace::trace::art {
namespace {

/// A block's numbers. Past its end they are 0, and it is no longer whole.
class Steps {
 public:
  explicit Steps(std::string_view block) : rest_(block) {}

  bool has_more() const { return !rest_.empty(); }
  bool is_whole() const { return is_whole_; }

  /// Sums of these wrap around, as they did in the writer.
  std::uint64_t take(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if ((byte & 0x80) != 0) continue;
      return is_signed && (byte & 0x40) != 0 && shift < 57 ? value | ~std::uint64_t{0} << (shift + 7) : value;
    }
    is_whole_ = false;
    return 0;
  }

 private:
  std::string_view rest_;
  bool is_whole_ = true;
};

class CompactRecords {
 public:
  CompactRecords(Bytes bytes, MethodFile& file) : bytes_(bytes), file_(file), is_dual_(file.version == 5) {}

  void read() {
    const std::uint64_t start = bytes_.number<8>();
    bytes_.take(8);
    ticks_a_second_ = bytes_.number<8>();
    bytes_.take(2);
    if (start >= time_limit) throw Failure("the header of this method trace's records is damaged");
    file_.start = static_cast<std::int64_t>(start);
    while (bytes_.has(1) && file_.cut.empty()) read_packet();
    const bool is_cpu = file_.summary.clock == Clock::thread_cpu;
    file_.clock = ticks_a_second_ != 0 ? Clock::wall
                  : is_dual_           ? Clock::dual
                  : is_cpu             ? Clock::thread_cpu
                                       : Clock::wall;
    settle_times();
  }

 private:
  /// The sums so far.
  struct Place {
    std::uint32_t thread = 0;
    std::uint64_t records = 0;
    std::uint64_t method = 0;
    std::uint64_t first_time = 0;
    std::uint64_t second_time = 0;
  };

  void read_packet() {
    enum Kind : std::uint8_t { thread, method, block, summary };
    const std::size_t position = bytes_.position();
    const std::uint64_t kind = bytes_.number<1>();
    std::optional<std::string_view> body;
    if (kind == thread && bytes_.has(4)) {
      TracedThread& named = file_.thread(static_cast<std::uint32_t>(bytes_.number<4>()));
      if (body = bytes_.counted<2>(); body) named.name = *body;
    } else if (kind == method && bytes_.has(8)) {
      const std::uint32_t index = file_.method(bytes_.number<8>());
      if (body = bytes_.counted<2>(); body) file_.methods[index].line = *body;
    } else if (kind == block && bytes_.has(7)) {
      const auto id = static_cast<std::uint32_t>(bytes_.number<4>());
      const std::uint64_t records = bytes_.number<3>();
      if (body = bytes_.counted<4>(); body && !read_block(id, records, *body))
        file_.cut = damage_at(position, "a block does not hold the records that it states");
    } else if (kind == summary) {
      body = bytes_.take(npos);
      read_text_part(body->substr(std::min(body->find("*version"), body->size())), file_);
    } else if (kind > summary) {
      file_.cut = damage_at(position, "a packet is of no known kind");
      return;
    }
    if (!body) file_.cut = cut_at(position);
  }

  /// Adds nothing unless all of it is sound.
  bool read_block(std::uint32_t thread, std::uint64_t stated, std::string_view block) {
    // What does not fit the writer's buffer goes on in the next block, whose count and steps carry on from
    // this one's (trace.cc, FlushEntriesFormatV2).
    const auto numbers =
        static_cast<std::uint64_t>(std::ranges::count_if(block, [](char c) { return (c & 0x80) == 0; }));
    const bool carries_on = ticks_a_second_ == 0 && thread == place_.thread &&
                            stated == place_.records + numbers / (is_dual_ ? 3 : 2);
    if (!carries_on) place_ = {.thread = thread};

    std::deque<Record>& records = file_.thread(thread).records;
    const std::size_t before = records.size();
    Steps steps(block);
    bool is_sound = thread > 0 && thread <= INT32_MAX;
    for (; is_sound && steps.has_more(); ++place_.records) {
      const std::optional<Record> record = ticks_a_second_ == 0 ? take_record(steps) : take_in_ticks(steps);
      is_sound = record && record->action != Action::invalid && steps.is_whole();
      if (is_sound) records.push_back(*record);
    }
    if (is_sound && place_.records == stated) return true;
    records.resize(before);
    return false;
  }

  /// The method with its action, then the wall clock, then the CPU's.
  std::optional<Record> take_record(Steps& steps) {
    place_.method += steps.take(true);
    place_.first_time += steps.take(false);
    if (is_dual_) place_.second_time += steps.take(false);
    if (std::max(place_.first_time, place_.second_time) >= time_limit) return std::nullopt;
    return Record{static_cast<std::int64_t>(place_.first_time), static_cast<std::int64_t>(place_.second_time),
                  file_.method(place_.method & ~std::uint64_t{3}), static_cast<Action>(place_.method & 3)};
  }

  /// The later layout, whose header states a frequency: ticks with the action, a CPU time of no stated unit,
  /// and for an entry the method (Perfetto's art_method_v2_tokenizer.cc).
  std::optional<Record> take_in_ticks(Steps& steps) {
    __extension__ using Wide = unsigned __int128;
    place_.first_time += steps.take(true);
    if (is_dual_) steps.take(true);
    const auto action = static_cast<Action>(place_.first_time & 3);
    const Wide time = Wide{place_.first_time >> 2} * 1'000'000'000 / ticks_a_second_;
    if (time >= time_limit) return std::nullopt;
    return Record{static_cast<std::int64_t>(time), 0,
                  action == Action::enter ? file_.method(place_.method += steps.take(true)) : none, action};
  }

  /// Until early 2025 these versions counted microseconds, which only the summary's `elapsed-time-usec`
  /// shows.
  void settle_times() {
    const std::int64_t unit = file_.summary.counts_microseconds && ticks_a_second_ == 0 ? 1000 : 1;
    const auto scaled = [unit](std::int64_t time) {
      return std::min(time, static_cast<std::int64_t>(time_limit) / unit) * unit;
    };
    file_.start = scaled(file_.start);
    if (unit == 1 && file_.clock != Clock::thread_cpu) return;
    for (TracedThread& thread : file_.threads) {
      for (Record& record : thread.records) {
        if (file_.clock == Clock::thread_cpu) std::swap(record.wall, record.cpu);
        record.wall = scaled(record.wall);
        record.cpu = scaled(record.cpu);
      }
    }
  }

  Bytes bytes_;
  MethodFile& file_;
  const bool is_dual_;
  std::uint64_t ticks_a_second_ = 0;
  Place place_;
};

}  // namespace

void read_compact_records(Bytes bytes, MethodFile& file) { CompactRecords(bytes, file).read(); }

}  // namespace zonetrace::trace::art
