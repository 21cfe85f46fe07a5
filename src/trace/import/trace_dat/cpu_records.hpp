#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "trace/import/trace_dat/dat_file.hpp"

extern "C" {
#include <traceevent/kbuffer.h>
}

namespace zonetrace::trace::trace_dat {

/// A record starts with its type, flags and task, and 16 bits say where its strings lie.
inline constexpr std::size_t shortest_record = 8;
inline constexpr std::size_t longest_record = 65535;

/// What all CPUs' pages had to report.
struct PageReport {
  /// Told the size of what was read or unpacked, even if it holds no record or turns out damaged.
  CountBytes count_bytes;
  std::int64_t damaged = 0;
  std::int64_t lost_events = 0;
  bool uncounted_loss = false;
  bool cut = false;
};

/// The records in one CPU's ring-buffer pages, in their order.
class CpuRecords {
 public:
  CpuRecords(const StoredText& file, const DatFile& dat, const CpuData& data, PageReport& report)
      : dat_(dat),
        data_(data),
        report_(report),
        in_(file, data.offset, dat.big_endian),
        decoder_(kbuffer_alloc(dat.long_size == 4 ? KBUFFER_LSIZE_4 : KBUFFER_LSIZE_8,
                               dat.big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE),
                 kbuffer_free) {
    if (!decoder_) throw std::bad_alloc();
  }

  /// False at the end.
  bool advance() {
    const bool first = record_.empty();
    follows_gap_ = false;
    while (!take_record()) {
      if (!open_page()) return false;
    }
    follows_gap_ = follows_gap_ && !first;
    return true;
  }

  const CpuData& data() const { return data_; }
  std::uint64_t raw_time() const { return time_; }
  /// Valid until advance().
  std::string_view record() const { return record_; }
  /// Records are missing between the last one and this.
  bool follows_gap() const { return follows_gap_; }

 private:
  bool read_pages() {
    next_page_ = pages_size_ = 0;
    if (!data_.compressed) {
      const std::uint64_t left = data_.size - (in_.offset() - data_.offset);
      if (left == 0) return false;
      report_.cut = report_.cut || left > in_.left();
      pages_ = in_.bytes(std::min<std::uint64_t>({left, in_.left(), data_.page_size}), "a page");
      if (pages_.empty()) return false;
      report_.count_bytes(pages_.size());
    } else {
      if (!chunks_left_) chunks_left_ = in_.number(4);
      if (*chunks_left_ == 0) return false;
      --*chunks_left_;
      // A chunk of every CPU is in memory at once. trace-cmd's have ten pages (trace-output.c,
      // PAGES_IN_CHUNK).
      constexpr std::uint64_t all_chunks_limit = 1 << 30;
      const std::uint64_t limit = std::min(all_chunks_limit / dat_.cpus.size(), Cursor::part_size_limit);
      pages_ = in_.unpack(dat_.compression, limit, "a chunk of events", report_.count_bytes).value_or("");
      if (pages_.empty()) give_up_page();
    }
    pages_size_ = pages_.size();
    pages_.append(16, '\0');
    return true;
  }

  bool open_page() {
    const std::size_t header_size = 8 + dat_.long_size;
    try {
      while (next_page_ + header_size > pages_size_) {
        if (!read_pages()) return false;
      }
    } catch (const EndOfFile&) {
      report_.cut = true;
      return false;
    }
    page_ = std::exchange(next_page_, next_page_ + data_.page_size);
    const std::string_view page =
        std::string_view(pages_).substr(0, pages_size_).substr(page_, data_.page_size);
    time_ = number_in(page.substr(0, 8), dat_.big_endian);
    const std::uint64_t commit = number_in(page.substr(8, dat_.long_size), dat_.big_endian);
    // As in libtraceevent's kbuffer-parse.c, kbuffer_load_subbuffer.
    constexpr std::uint64_t size_bits = (1 << 27) - 1;
    constexpr std::uint64_t events_missing = 1U << 31;
    constexpr std::uint64_t count_follows = 1U << 30;
    const std::size_t end = header_size + (commit & size_bits);
    page_is_cut_ = end > page.size();
    next_entry_ = page_ + header_size;
    entries_end_ = page_ + std::min(end, page.size());
    if (end > data_.page_size) {
      give_up_page();
    } else if ((commit & events_missing) != 0) {
      follows_gap_ = true;
      const bool counted = (commit & count_follows) != 0 && end + dat_.long_size <= page.size();
      report_.lost_events +=
          counted ? static_cast<std::uint32_t>(number_in(page.substr(end, dat_.long_size), dat_.big_endian))
                  : 1;
      report_.uncounted_loss = report_.uncounted_loss || !counted;
    }
    return true;
  }

  // kbuffer's own iterator trusts the lengths that it reads, so this goes one entry at a time.
  bool take_record() {
    while (next_entry_ < entries_end_) {
      kbuffer_raw_info entry{.next = pages_.data() + next_entry_};
      if (kbuffer_raw_get(decoder_.get(), pages_.data() + page_, &entry) == nullptr) break;
      const bool is_padding = entry.type == KBUFFER_TYPE_PADDING;
      if (is_padding && entry.delta == 0) break;
      const bool is_record = entry.type < KBUFFER_TYPE_PADDING;
      const std::size_t start = next_entry_ + (entry.type == 0 || entry.type > KBUFFER_TYPE_PADDING ? 8 : 4);
      const auto size = static_cast<std::size_t>(static_cast<unsigned>(entry.length));
      if (start + size > entries_end_ && page_is_cut_) break;
      if (start + size > entries_end_ || (is_record && (size < shortest_record || size > longest_record))) {
        give_up_page();
        break;
      }
      next_entry_ = start + size;
      // An absolute time has 59 bits (kbuffer-parse.c, translate_data).
      constexpr std::uint64_t high_bits = ~std::uint64_t{0} << 59;
      time_ = entry.type == KBUFFER_TYPE_TIME_STAMP ? (time_ & high_bits) | entry.delta : time_ + entry.delta;
      if (!is_record) continue;
      record_ = std::string_view(pages_).substr(start, size);
      return true;
    }
    next_entry_ = entries_end_ = 0;
    return false;
  }

  void give_up_page() {
    ++report_.damaged;
    follows_gap_ = true;
    next_entry_ = entries_end_ = 0;
  }

  const DatFile& dat_;
  const CpuData& data_;
  PageReport& report_;
  Cursor in_;
  std::unique_ptr<kbuffer, void (*)(kbuffer*)> decoder_;
  std::optional<std::uint64_t> chunks_left_;

  /// Followed by padding, as an entry's header is read before its size is known.
  std::string pages_;
  std::size_t pages_size_ = 0;
  std::size_t page_ = 0;
  std::size_t next_page_ = 0;
  std::size_t next_entry_ = 0;
  std::size_t entries_end_ = 0;
  bool page_is_cut_ = false;

  std::uint64_t time_ = 0;
  std::string_view record_;
  bool follows_gap_ = false;
};

}  // namespace zonetrace::trace::trace_dat
