#pragma once

#include <memory>

#include "trace/import/trace_dat/dat_file.hpp"

struct kbuffer;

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
  CpuRecords(const StoredText& file, const DatFile& dat, const CpuData& data, PageReport& report);

  /// False at the end.
  bool advance();

  const CpuData& data() const { return data_; }
  std::uint64_t raw_time() const { return time_; }
  /// Valid until advance().
  std::string_view record() const { return record_; }
  /// Records are missing between the last one and this.
  bool follows_gap() const { return follows_gap_; }

 private:
  bool read_pages();
  bool open_page();
  bool take_record();
  void give_up_page();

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
