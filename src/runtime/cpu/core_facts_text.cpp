#include "runtime/cpu/core_facts_text.hpp"

#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {

std::string format_core_facts(const CoreFacts& facts) {
  std::string line = "# zonetrace cpu: cpu=" + std::to_string(facts.cpu);
  const auto add = [&line](const char* key, const auto& value) {
    if (value) line.append(key).append(std::to_string(*value));
  };
  if (facts.x86) line += " arch=x86";
  add(" cluster=", facts.cluster);
  add(" rank=", facts.rank);
  add(" capacity=", facts.capacity);
  add(" max_khz=", facts.max_khz);
  if (facts.midr) line.append(" midr=").append(format_hex(*facts.midr, 8));
  return line + "\n";
}

std::optional<std::string_view> core_facts_fields(std::string_view line) {
  if (!line.starts_with('#')) return std::nullopt;
  line.remove_prefix(1);
  if (!same_letters(take_word(line), "zonetrace") || !same_letters(take_word(line), "cpu:"))
    return std::nullopt;
  return line;
}

std::optional<CoreFacts> parse_core_facts(std::string_view fields) {
  CoreFacts facts;
  std::optional<int> cpu;
  for (std::string_view field; !(field = take_word(fields)).empty();) {
    std::string_view value = field;
    const std::string key = lower_case(take_until(value, '='));
    bool valid = true;
    const auto number = [&](std::int64_t least, std::int64_t most) {
      const auto parsed = parse_integer(value, least, most);
      valid = parsed.has_value();
      return parsed;
    };
    if (key == "cpu") cpu = number(0, cpu_limit - 1);
    if (key == "arch") facts.x86 = lower_case(value).starts_with("x86");
    if (key == "cluster") facts.cluster = number(0, cpu_limit - 1);
    if (key == "rank") facts.rank = number(0, UINT8_MAX);
    if (key == "capacity") facts.capacity = number(1, UINT16_MAX);
    if (key == "max_khz") facts.max_khz = number(1, khz_limit);
    if (key == "midr") facts.midr = number(1, UINT32_MAX);
    if (!valid) return std::nullopt;
  }
  if (!cpu) return std::nullopt;
  facts.cpu = *cpu;
  return facts;
}

}  // namespace zonetrace::cpu
