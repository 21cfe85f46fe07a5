#include "runtime/cpu/detect/proc_cpuinfo.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

std::optional<double> parse_bogomips(std::string_view text) {
  const auto whole = parse_integer(take_until(text, '.'), 0, INT32_MAX);
  const auto hundredths = parse_integer(std::string(text).append("00").substr(0, 2), 0, 99);
  if (!whole || !hundredths) return std::nullopt;
  return static_cast<double>(*whole * 100 + *hundredths) / 100;
}

struct IdBlock {
  std::optional<std::int64_t> implementer, variant, part, revision;

  std::optional<std::uint32_t> midr() const {
    if (!implementer || !part) return std::nullopt;
    return make_midr(*implementer, variant.value_or(0), *part, revision.value_or(0));
  }
};

struct CpuinfoParser {
  ProcCpuinfo finish() && {
    // A kernel for one core may print no `processor` line, as the Nexus S's does.
    if (result.processors.empty() && !number && id_blocks != 0) number = 0;
    const bool id_block_is_last = ids.implementer || ids.part;
    const auto last_midr = ids.midr();
    start_processor(std::nullopt);

    result.arm = id_blocks != 0;
    if (id_blocks == 1 && result.processors.size() > 1 && id_block_is_last) {
      result.one_id_block = true;
      result.shared_midr = last_midr;
      for (auto& [id, processor] : result.processors) processor.midr.reset();
    }
    if (!vendor_id.empty() && family && model) {
      result.x86 = X86Model{vendor_id, static_cast<int>(*family), static_cast<int>(*model)};
    }
    return std::move(result);
  }

  /// Without a number, the lines that follow belong to no CPU.
  void start_processor(std::optional<int> next) {
    current.midr = std::exchange(ids, {}).midr();
    if (number) result.processors[*number] = current;
    current = {};
    number = next;
  }

  void read_features(std::string_view line) {
    if (line == last_features) return;
    const bool first = last_features.empty();
    last_features = line;
    std::set<std::string> names;
    for (std::string_view word; !(word = take_word(line)).empty();) {
      const auto [name, is_new] = names.insert(lower_case(word));
      if (first && is_new) result.arm_features.push_back(*name);
    }
    std::erase_if(result.arm_features, [&](const std::string& name) { return !names.contains(name); });
  }

  ProcCpuinfo result;
  std::optional<int> number;
  ListedProcessor current;
  IdBlock ids;
  std::size_t id_blocks = 0;
  std::string last_features;
  std::string vendor_id;
  std::optional<std::int64_t> family;
  std::optional<std::int64_t> model;
};

void keep_first(std::string& kept, std::string_view value) {
  if (kept.empty()) kept = value;
}

struct CpuinfoKey {
  std::string_view name;
  /// Null for a key that only a dump keeps. The value is never empty.
  void (*read)(CpuinfoParser& parser, std::string_view value) = nullptr;
};

constexpr CpuinfoKey cpuinfo_keys[] = {
    {"processor",
     [](auto& p, auto value) {
       // With words after it, this is a model's name.
       if (value.front() >= '0' && value.front() <= '9') p.start_processor(parse_cpu_number(value));
     }},
    {"bogomips", [](auto& p, auto value) { p.current.bogomips = parse_bogomips(value); }},
    {"features", [](auto& p, auto value) { p.read_features(value); }},
    {"cpu implementer", [](auto& p, auto value) { p.ids.implementer = parse_integer(value, 0, 0xff); }},
    {"cpu architecture",
     [](auto& p, auto value) {
       p.result.arm64 |= parse_integer(value, 8, 99) || same_letters(value, "AArch64");
     }},
    {"cpu variant", [](auto& p, auto value) { p.ids.variant = parse_integer(value, 0, 0xf); }},
    {"cpu part",
     [](auto& p, auto value) {
       p.ids.part = parse_integer(value, 0, 0xfff);
       ++p.id_blocks;
     }},
    {"cpu revision", [](auto& p, auto value) { p.ids.revision = parse_integer(value, 0, 0xf); }},
    {"vendor_id", [](auto& p, auto value) { keep_first(p.vendor_id, value); }},
    {"cpu family",
     [](auto& p, auto value) { p.family = p.family ? p.family : parse_integer(value, 0, 0x1ff); }},
    {"model", [](auto& p, auto value) { p.model = p.model ? p.model : parse_integer(value, 0, 0xff); }},
    {"model name", [](auto& p, auto value) { keep_first(p.result.model_name, value); }},
    {"flags", [](auto& p, auto value) { keep_first(p.result.x86_flags, value); }},
    {"physical id", [](auto& p, auto value) { p.current.package_id = parse_integer(value, 0, INT32_MAX); }},
    {"core id", [](auto& p, auto value) { p.current.core_id = parse_integer(value, 0, INT32_MAX); }},
    {"siblings", [](auto& p, auto value) { p.current.siblings = parse_integer(value, 1, cpu_limit); }},
    {"cpu cores", [](auto& p, auto value) { p.current.cores = parse_integer(value, 1, cpu_limit); }},
    {"apicid", [](auto& p, auto value) { p.current.apic_id = parse_integer(value, 0, UINT32_MAX); }},
    {"hardware", [](auto& p, auto value) { keep_first(p.result.hardware, value); }},
    {"uarch", [](auto& p, auto value) { p.current.design = value; }},
    {"cpu", [](auto& p, auto value) { p.current.design = value; }},
    {"stepping"},
    {"cpu mhz"},
    {"cache size"},
    {"isa"},
};

const CpuinfoKey* find_cpuinfo_key(std::string_view name) {
  for (const CpuinfoKey& key : cpuinfo_keys) {
    if (key.name.size() == name.size() && same_letters(key.name, name)) return &key;
  }
  return nullptr;
}

/// Calls `visit` with each trimmed line, whatever a terminal or a web page has done to the white space.
template <class Visit>
void each_cpuinfo_line(std::string_view text, Visit visit) {
  constexpr std::string_view no_break_space = "\xc2\xa0";
  std::string plain;
  for (std::size_t at = 0; (at = text.find(no_break_space)) != std::string_view::npos;) {
    plain.append(text.substr(0, at)).append(" ");
    text.remove_prefix(at + no_break_space.size());
  }
  if (!plain.empty()) text = plain.append(text);
  const char line_end = contains(text, "\n") ? '\n' : '\r';
  while (!text.empty()) visit(trim(take_until(text, line_end)));
}

}  // namespace

ProcCpuinfo parse_proc_cpuinfo(std::string_view text) {
  CpuinfoParser parser;
  each_cpuinfo_line(text, [&](std::string_view value) {
    const CpuinfoKey* key = find_cpuinfo_key(trim(take_until(value, ':')));
    if (value = trim(value); key != nullptr && key->read != nullptr && !value.empty())
      key->read(parser, value);
  });
  return std::move(parser).finish();
}

std::string scrub_proc_cpuinfo(std::string_view text) {
  std::string scrubbed;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  each_cpuinfo_line(text, [&](std::string_view line) {
    // Vendors invent keys for their serial numbers, so only known keys stay.
    if (line.empty() || find_cpuinfo_key(trim(line.substr(0, line.find(':')))) != nullptr) {
      scrubbed.append(line).append("\n");
    }
  });
  return scrubbed;
}

}  // namespace zonetrace::cpu
