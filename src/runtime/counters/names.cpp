#include "runtime/counters/names.hpp"

#include <algorithm>
#include <utility>

#include "runtime/counters/perf/events.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/text/escape.hpp"

namespace zonetrace::counters {
namespace {

constexpr Portable portables[] = {
    {"wall.time", Unit::nanoseconds, "time that passed"},
    {"cpu.time", Unit::nanoseconds, "time on a CPU, all threads added up"},
    {"cpu.busy", Unit::percent, "time on a CPU over time that passed; 200% is two CPUs"},
    {"cpu.cycles", Unit::cycles, "clock cycles while running"},
    {"cpu.instructions", Unit::count, "instructions that were completed"},
    {"cpu.ipc", Unit::ratio, "instructions per cycle"},
    {"cpu.clock", Unit::hertz, "mean clock while running"},
    {"cpu.cache_references", Unit::count, "cache accesses: of the L1 data cache on Arm, an outer one on x86"},
    {"cpu.cache_misses", Unit::count, "cache misses: of the L1 data cache on Arm, an outer one on x86"},
    {"cpu.cache_miss_rate", Unit::percent, "cache accesses that missed"},
    {"cpu.branches", Unit::count, "branch instructions"},
    {"cpu.branch_misses", Unit::count, "branches that were predicted wrongly"},
    {"cpu.branch_miss_rate", Unit::percent, "share of branches that were predicted wrongly"},
    {"cpu.frontend_stalls", Unit::cycles, "cycles with no instruction ready to issue"},
    {"cpu.backend_stalls", Unit::cycles, "cycles in which instructions waited for data or a free unit"},
    {"cpu.l1d_misses", Unit::count, "misses of the L1 data cache"},
    {"cpu.l1i_misses", Unit::count, "misses of the L1 instruction cache"},
    {"cpu.llc_misses", Unit::count, "reads that missed the last level of cache"},
    {"cpu.dtlb_misses", Unit::count, "data addresses that missed the TLB"},
    {"cpu.itlb_misses", Unit::count, "instruction addresses that missed the TLB"},
    {"cpu.page_faults", Unit::count, "page faults"},
    {"cpu.minor_faults", Unit::count, "page faults that needed no storage"},
    {"cpu.major_faults", Unit::count, "page faults that read from storage"},
    {"cpu.context_switches", Unit::count, "times that a thread left its CPU"},
    {"cpu.migrations", Unit::count, "moves of a thread to another CPU"},
    {"gpu.cycles", Unit::cycles, "clock cycles in which the GPU had work"},
    {"gpu.busy", Unit::percent, "time for which the GPU had work"},
    {"gpu.clock", Unit::hertz, "the GPU's clock"},
    {"gpu.read_bytes", Unit::bytes, "bytes read from main memory"},
    {"gpu.write_bytes", Unit::bytes, "bytes written to main memory"},
    {"gpu.vertices", Unit::count, "runs of a vertex shader"},
    {"gpu.triangles", Unit::count, "triangles that reached the tiler"},
    {"gpu.pixels", Unit::count, "pixels of all render passes, rounded up to whole regions"},
    {"gpu.fragments", Unit::count, "runs of a fragment shader"},
    {"gpu.overdraw", Unit::ratio, "fragments shaded per pixel"},
    {"gpu.fragment_load", Unit::percent, "busy cycles with fragment work"},
    {"gpu.tiler_load", Unit::percent, "busy cycles with tiler work"},
    {"gpu.core_load", Unit::percent, "busy cycles in which the shader cores ran programs"},
    {"gpu.alu_load", Unit::percent, "the shader cores' busy cycles that went to arithmetic"},
    {"gpu.l2_miss_rate", Unit::percent, "reads of the L2 cache that went to main memory"},
    {"gpu.read_stall_rate", Unit::percent, "busy cycles in which main memory took no more reads"},
    {"gpu.texture_l1_miss_rate", Unit::percent, "texture reads that missed the L1 cache"},
    {"gpu.texture_l2_miss_rate", Unit::percent, "texture reads of the L2 cache that missed"},
};

/// Those of perf's names that differ by more than "cpu." and hyphens.
constexpr std::pair<std::string_view, std::string_view> perf_spellings[] = {
    {"task_clock", "time"},
    {"cpu_clock", "time"},
    {"duration_time", "wall.time"},
    {"cpu_cycles", "cycles"},
    {"cpu_migrations", "migrations"},
    {"faults", "page_faults"},
    {"cs", "context_switches"},
    {"branch_instructions", "branches"},
    {"stalled_cycles_frontend", "frontend_stalls"},
    {"stalled_cycles_backend", "backend_stalls"},
    {"l1_dcache_load_misses", "l1d_misses"},
    {"l1_icache_load_misses", "l1i_misses"},
    {"llc_load_misses", "llc_misses"},
    {"dtlb_load_misses", "dtlb_misses"},
    {"itlb_load_misses", "itlb_misses"},
};

std::optional<std::string> spell_counter(std::string name) {
  std::replace(name.begin(), name.end(), '-', '_');
  for (const auto& [theirs, ours] : perf_spellings) {
    if (name == theirs) name = ours;
  }
  if (find_portable(name) != nullptr) return name;
  if (find_portable("cpu." + name) != nullptr) return "cpu." + name;

  std::string_view rest = name;
  const std::string vendor(cpu::take_until(rest, '.'));
  if (vendor == "pmu" || name.starts_with('r')) {
    const auto code = cpu::parse_unsigned(vendor == "pmu" ? std::string(rest) : "0x" + name.substr(1));
    return code ? std::optional("pmu." + cpu::format_hex(*code)) : std::nullopt;
  }
  std::string word(rest);
  for (char& c : word) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  if (word.empty() || word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != std::string::npos)
    return std::nullopt;
  name = vendor + "." + word;
  const bool known = vendor == "adreno" || vendor == "mali" || perf::find_event(name);
  return known ? std::optional(name) : std::nullopt;
}

/// The portable name that begins most like `name`, if they share more than a prefix.
std::string_view nearest_portable(std::string_view name) {
  std::string_view nearest;
  std::ptrdiff_t longest = 6;
  for (const Portable& known : portables) {
    const std::ptrdiff_t shared =
        std::mismatch(name.begin(), name.end(), known.name.begin(), known.name.end()).first - name.begin();
    if (shared > longest) nearest = known.name;
    longest = std::max(longest, shared);
  }
  return nearest;
}

}  // namespace

std::string_view to_string(Unit unit) {
  constexpr std::string_view units[] = {"count", "cycles", "ns", "bytes", "Hz", "%", "ratio"};
  return units[static_cast<std::size_t>(unit)];
}

std::span<const Portable> portable_counters() { return portables; }

const Portable* find_portable(std::string_view name) {
  const auto* found = std::find_if(std::begin(portables), std::end(portables),
                                   [&](const Portable& known) { return known.name == name; });
  return found != std::end(portables) ? found : nullptr;
}

std::string CounterName::text() const {
  return core_class ? counter + "@" + std::string(cpu::to_string(*core_class)) : counter;
}

std::vector<std::string> split_names(std::string_view list) {
  std::vector<std::string> names;
  while (!list.empty()) {
    // perf's braces make a group; here groups make themselves.
    const std::string_view name = list.substr(0, list.find_first_of(",{} \t\r\n"));
    if (!name.empty()) names.emplace_back(name);
    list.remove_prefix(std::min(name.size() + 1, list.size()));
  }
  return names;
}

Result<CounterName> canonical_name(std::string_view typed) {
  const std::string lower = cpu::lower_case(cpu::trim(typed));
  const std::string quoted = "'" + text::printable(typed) + "'";
  std::string_view class_name = lower;
  const std::string base(cpu::take_until(class_name, '@'));
  const std::optional<std::string> counter = spell_counter(base);
  if (!counter) {
    if (base.ends_with(":u") && spell_counter(base.substr(0, base.size() - 2)))
      return Error{quoted + ": leave out ':u'; --user-only does that for all counters",
                   ErrorKind::bad_argument};
    const std::string near(nearest_portable(cpu::contains(base, ".") ? base : "cpu." + base));
    return Error{"there is no counter " + quoted + (near.empty() ? "" : " (did you mean " + near + "?)") +
                     "; 'zonetrace stat --list' names them",
                 ErrorKind::bad_argument};
  }
  if (!cpu::contains(lower, "@")) return CounterName{*counter};
  const bool of_cpu = counter->starts_with("cpu.") || perf::find_event(*counter);
  for (const auto core_class :
       {cpu::CoreClass::efficiency, cpu::CoreClass::performance, cpu::CoreClass::prime}) {
    if (of_cpu && class_name == cpu::to_string(core_class)) return CounterName{*counter, core_class};
  }
  return Error{quoted + ": only a CPU counter takes a class, which is @efficiency, @performance or @prime",
               ErrorKind::bad_argument};
}

}  // namespace zonetrace::counters
