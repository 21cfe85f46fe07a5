#include "runtime/counters/perf/events.hpp"

#include <utility>

#include "runtime/cpu/words.hpp"

namespace zonetrace::counters::perf {
namespace {

constexpr std::uint64_t read_misses = 1 << 16;

constexpr std::pair<std::string_view, Event> portable_events[] = {
    {"cpu.time", {type_software, 1}},
    {"cpu.page_faults", {type_software, 2}},
    {"cpu.context_switches", {.type = type_software, .config = 3, .needs_kernel = true}},
    {"cpu.migrations", {.type = type_software, .config = 4, .needs_kernel = true}},
    {"cpu.minor_faults", {type_software, 5}},
    {"cpu.major_faults", {type_software, 6}},
    {"cpu.cycles", {type_hardware, 0, {0x11}, 1}},
    {"cpu.instructions", {type_hardware, 1, {0x08}, 1}},
    {"cpu.cache_references", {type_hardware, 2, {0x04}, 2}},
    {"cpu.cache_misses", {type_hardware, 3, {0x03}, 2}},
    {"cpu.branches", {type_hardware, 4, {0x21, 0x12}, 3}},
    {"cpu.branch_misses", {type_hardware, 5, {0x22, 0x10}, 3}},
    {"cpu.frontend_stalls", {type_hardware, 7, {0x23}}},
    {"cpu.backend_stalls", {type_hardware, 8, {0x24}}},
    {"cpu.l1d_misses", {type_cache, 0 | read_misses, {0x03}}},
    {"cpu.l1i_misses", {type_cache, 1 | read_misses, {0x01}}},
    {"cpu.llc_misses", {type_cache, 2 | read_misses, {0x37}}},
    {"cpu.dtlb_misses", {type_cache, 3 | read_misses, {0x05}}},
    {"cpu.itlb_misses", {type_cache, 4 | read_misses, {0x02}}},
};

constexpr ArmEvent common_events[] = {
    {0x01, "L1I_CACHE_REFILL", "lines brought into the L1 instruction cache"},
    {0x02, "L1I_TLB_REFILL", "entries brought into the L1 instruction TLB"},
    {0x03, "L1D_CACHE_REFILL", "lines brought into the L1 data cache"},
    {0x04, "L1D_CACHE", "accesses of the L1 data cache"},
    {0x05, "L1D_TLB_REFILL", "entries brought into the L1 data TLB"},
    {0x06, "LD_RETIRED", "loads that were completed"},
    {0x07, "ST_RETIRED", "stores that were completed"},
    {0x08, "INST_RETIRED", "instructions that were completed"},
    {0x09, "EXC_TAKEN", "exceptions and interrupts"},
    {0x0a, "EXC_RETURN", "returns from exceptions"},
    {0x0c, "PC_WRITE_RETIRED", "completed instructions that changed the program counter"},
    {0x0d, "BR_IMMED_RETIRED", "completed branches to a fixed address"},
    {0x0e, "BR_RETURN_RETIRED", "completed returns"},
    {0x0f, "UNALIGNED_LDST_RETIRED", "completed loads and stores that were not aligned"},
    {0x10, "BR_MIS_PRED", "wrongly predicted branches, speculative ones included"},
    {0x11, "CPU_CYCLES", "clock cycles"},
    {0x12, "BR_PRED", "predictable branches, speculative ones included"},
    {0x13, "MEM_ACCESS", "reads and writes of data"},
    {0x14, "L1I_CACHE", "accesses of the L1 instruction cache"},
    {0x15, "L1D_CACHE_WB", "lines written back from the L1 data cache"},
    {0x16, "L2D_CACHE", "accesses of the L2 cache"},
    {0x17, "L2D_CACHE_REFILL", "lines brought into the L2 cache"},
    {0x18, "L2D_CACHE_WB", "lines written back from the L2 cache"},
    {0x19, "BUS_ACCESS", "transfers on the bus that leaves the core"},
    {0x1b, "INST_SPEC", "instructions that were begun, speculative ones included"},
    {0x1d, "BUS_CYCLES", "cycles of that bus"},
    {0x21, "BR_RETIRED", "completed branches"},
    {0x22, "BR_MIS_PRED_RETIRED", "completed branches that were predicted wrongly"},
    {0x23, "STALL_FRONTEND", "cycles with no instruction ready to issue"},
    {0x24, "STALL_BACKEND", "cycles in which ready instructions could not issue"},
    {0x25, "L1D_TLB", "accesses of the L1 data TLB"},
    {0x26, "L1I_TLB", "accesses of the L1 instruction TLB"},
    {0x2a, "L3D_CACHE_REFILL", "lines brought into the L3 cache"},
    {0x2b, "L3D_CACHE", "accesses of the L3 cache"},
    {0x2d, "L2D_TLB_REFILL", "entries brought into the L2 TLB"},
    {0x2f, "L2D_TLB", "accesses of the L2 TLB"},
    {0x34, "DTLB_WALK", "walks of the page table for data"},
    {0x35, "ITLB_WALK", "walks of the page table for instructions"},
    {0x36, "LL_CACHE_RD", "reads of the last level of cache"},
    {0x37, "LL_CACHE_MISS_RD", "reads that missed the last level of cache"},
    {0x39, "L1D_CACHE_LMISS_RD", "slow read misses of the L1 data cache"},
    {0x3a, "OP_RETIRED", "micro-operations that were completed"},
    {0x3b, "OP_SPEC", "micro-operations that were begun"},
    {0x3c, "STALL", "cycles in which nothing was issued"},
    {0x3d, "STALL_SLOT_BACKEND", "issue slots left empty by the back end"},
    {0x3e, "STALL_SLOT_FRONTEND", "issue slots left empty by the front end"},
    {0x3f, "STALL_SLOT", "issue slots left empty"},
};

}  // namespace

std::span<const ArmEvent> arm_events() { return common_events; }

std::optional<Event> find_event(std::string_view name) {
  for (const auto& [known, event] : portable_events) {
    if (name == known) return event;
  }
  const std::string_view vendor = cpu::take_until(name, '.');
  if (const auto code = cpu::parse_unsigned(name); code && vendor == "pmu") return Event{.config = *code};
  for (const ArmEvent& known : common_events) {
    if (vendor == "arm" && name == known.name)
      return Event{.config = known.number, .arm = {known.number}, .arm_only = true};
  }
  return std::nullopt;
}

}  // namespace zonetrace::counters::perf
