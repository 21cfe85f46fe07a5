#include "runtime/cpu/detect/detect.hpp"
#include "runtime/cpu/platform.hpp"
#include "table/cpu_tables.hpp"
#include "trace/import/cpu_dump/decompress_dump.hpp"
#include "zonetrace/reports.hpp"

namespace zonetrace {

Result<CpuTables> cpu_tables(const std::optional<std::string>& root) {
  const auto source = root ? cpu::open_root(*root, trace::decompress_dump) : cpu::platform::live_source();
  auto detection = source ? cpu::detect_saved(**source, root.value_or("this system")) : source.error();
  if (!detection) return detection.error();
  cpu::Info& info = detection->info;
  const cpu::Limits limits = cpu::limits_from(**source);
  info.gaps.insert(info.gaps.end(), limits.gaps.begin(), limits.gaps.end());
  return CpuTables{table::cpu_table(info, limits), table::feature_table(info), table::cache_table(info)};
}

}  // namespace zonetrace
