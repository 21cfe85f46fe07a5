#include <utility>

#include "trace/import/trace_dat/dat_file.hpp"

namespace zonetrace::trace::trace_dat {
namespace {

struct Extent {
  std::uint64_t offset;
  std::uint64_t size;
};

std::uint64_t next_page(std::uint64_t offset, std::uint64_t page_size) {
  return (offset + page_size - 1) / page_size * page_size;
}

/// Each CPU's chunks start on a page of their own.
void find_compressed(Cursor& in, std::uint64_t end, std::uint64_t page_size, std::vector<Extent>& found) {
  while (next_page(in.offset(), page_size) < end && found.size() < cpu_limit) {
    in.skip(next_page(in.offset(), page_size) - in.offset());
    const std::uint64_t start = in.offset();
    const std::uint64_t chunks = in.number(4);
    if (chunks != 0) found.push_back({start, 0});
    for (std::uint64_t chunk = 0; chunk < chunks; ++chunk) in.skip(in.number(4) + 4);
  }
}

/// Time only goes back where the next CPU's pages begin.
void find_plain(Cursor& in, std::uint64_t end, std::uint64_t page_size, std::vector<Extent>& found) {
  for (std::uint64_t last_ts = 0; next_page(in.offset(), page_size) < end && found.size() < cpu_limit;) {
    in.skip(next_page(in.offset(), page_size) - in.offset());
    const std::uint64_t start = in.offset();
    const std::uint64_t ts = in.number(8);
    if (std::exchange(last_ts, ts) > ts || found.empty()) found.push_back({start, 0});
    found.back().size += page_size;
  }
}

}  // namespace

void infer_cpus(const StoredText& file, std::uint64_t offset, std::uint64_t end, bool compressed,
                DatFile& dat) {
  std::vector<Extent> found;
  try {
    Cursor in(file, offset, dat.big_endian);
    (compressed ? find_compressed : find_plain)(in, end, dat.page_size, found);
  } catch (const EndOfFile&) {
    dat.cut = true;
  }
  dat.instances.emplace_back();
  std::uint32_t cpu = 0;
  for (const Extent& extent : found) {
    // CPUs are written in order, but for those that logged nothing.
    while (dat.stats.contains(static_cast<CpuId>(cpu)) && dat.stats[static_cast<CpuId>(cpu)].events == 0)
      ++cpu;
    if (cpu >= cpu_limit) break;
    dat.cpus.push_back({static_cast<CpuId>(cpu++), static_cast<std::uint32_t>(dat.instances.size() - 1),
                        extent.offset, extent.size, dat.page_size, compressed});
    dat.cpus_inferred = true;
  }
}

}  // namespace zonetrace::trace::trace_dat
