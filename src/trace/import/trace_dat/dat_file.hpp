#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trace/import/trace_dat/cursor.hpp"
#include "trace/model/model.hpp"

// All of a trace.dat file but its events: see the manual pages trace-cmd.dat.v6 and trace-cmd.dat.v7.
namespace zonetrace::trace::trace_dat {

inline constexpr std::string_view magic = "\x17\x08\x44tracing";
inline bool has_magic(std::string_view head) { return head.starts_with(magic); }

/// Where the ring-buffer pages of one CPU of one tracing instance lie. It may reach past the file's end.
struct CpuData {
  CpuId cpu = 0;
  std::uint32_t instance = 0;
  std::uint64_t offset = 0;
  /// Only for data that is not compressed; the other kind starts with its number of chunks.
  std::uint64_t size = 0;
  std::uint32_t page_size = 0;
  bool compressed = false;
};

struct FormatText {
  std::string system;
  std::string text;
};

struct CpuStats {
  std::int64_t events = 0;
  std::int64_t overwritten = 0;
  std::int64_t dropped = 0;
};

struct Clock {
  std::string name;
  std::int64_t offset = 0;
  /// Turn ticks into nanoseconds, unless the multiplier is 0.
  std::uint32_t multiplier = 0;
  std::uint32_t shift = 0;

  /// In the order of trace-cmd's timestamp_calc() (trace-input.c).
  Timestamp time_of(std::uint64_t raw) const {
    if (multiplier != 0)
      raw = ((raw & 0xffffffff) * multiplier >> shift) + ((raw >> 32) * multiplier << (32 - shift));
    return std::clamp<Timestamp>(static_cast<Timestamp>(raw + static_cast<std::uint64_t>(offset)), 0,
                                 Timestamp{1} << 62);
  }

  bool counts_ticks() const {
    return multiplier == 0 &&
           (name == "counter" || name == "uptime" || name == "x86-tsc" || name == "ppc-tb");
  }
};

struct DatFile {
  int version = 0;
  bool big_endian = false;
  /// The kernel's, which may differ from trace-cmd's own (trace-input.c, read_header_files).
  std::size_t long_size = 8;
  std::uint32_t page_size = 0;
  /// "zlib", "zstd" or empty.
  std::string compression;

  std::vector<FormatText> formats;
  std::string symbols;
  std::string printk_formats;
  std::string task_names;

  std::uint32_t cpu_count = 0;
  std::string uname;
  Clock clock;
  /// Of the first instance.
  std::map<CpuId, CpuStats> stats;
  std::vector<std::string> instances;
  std::vector<CpuData> cpus;
  /// A latency tracer's recording is stored as text.
  std::optional<std::string> text;

  bool cut = false;
  /// The list of CPUs was lost with the file's end, and their numbers are inferred.
  bool cpus_inferred = false;
};

/// Throws Failure.
DatFile read_dat_file(const StoredText& file);

}  // namespace zonetrace::trace::trace_dat
