#include "runtime/cpu/detect/proc_cpuinfo.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

enum class CpuinfoKey {
  other,
  processor,
  bogomips,
  features,
  implementer,
  architecture,
  variant,
  part,
  revision,
  vendor_id,
  family,
  model,
  model_name,
  flags,
  package_id,
  core_id,
  apic_id,
  siblings,
  cores,
  hardware,
  design,
  harmless,
};

constexpr std::pair<std::string_view, CpuinfoKey> cpuinfo_keys[] = {
    {"processor", CpuinfoKey::processor},
    {"bogomips", CpuinfoKey::bogomips},
    {"features", CpuinfoKey::features},
    {"cpu implementer", CpuinfoKey::implementer},
    {"cpu architecture", CpuinfoKey::architecture},
    {"cpu variant", CpuinfoKey::variant},
    {"cpu part", CpuinfoKey::part},
    {"cpu revision", CpuinfoKey::revision},
    {"vendor_id", CpuinfoKey::vendor_id},
    {"cpu family", CpuinfoKey::family},
    {"model", CpuinfoKey::model},
    {"model name", CpuinfoKey::model_name},
    {"flags", CpuinfoKey::flags},
    {"physical id", CpuinfoKey::package_id},
    {"core id", CpuinfoKey::core_id},
    {"hardware", CpuinfoKey::hardware},
    {"uarch", CpuinfoKey::design},
    {"cpu", CpuinfoKey::design},
    {"stepping", CpuinfoKey::harmless},
    {"cpu mhz", CpuinfoKey::harmless},
    {"cache size", CpuinfoKey::harmless},
    {"siblings", CpuinfoKey::siblings},
    {"cpu cores", CpuinfoKey::cores},
    {"apicid", CpuinfoKey::apic_id},
    {"isa", CpuinfoKey::harmless},
};

CpuinfoKey key_of(std::string_view name) {
  for (const auto& [known, key] : cpuinfo_keys) {
    if (known.size() == name.size() && same_letters(known, name)) return key;
  }
  return CpuinfoKey::other;
}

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

class CpuinfoParser {
 public:
  void read(CpuinfoKey key, std::string_view value) {
    switch (key) {
      case CpuinfoKey::processor:
        // With words after it, this is a model's name.
        if (value.front() >= '0' && value.front() <= '9') start_processor(parse_cpu_number(value));
        break;
      case CpuinfoKey::bogomips:
        current_.bogomips = parse_bogomips(value);
        break;
      case CpuinfoKey::features:
        read_features(value);
        break;
      case CpuinfoKey::implementer:
        ids_.implementer = parse_integer(value, 0, 0xff);
        break;
      case CpuinfoKey::architecture:
        result_.arm64 |= parse_integer(value, 8, 99) || same_letters(value, "AArch64");
        break;
      case CpuinfoKey::variant:
        ids_.variant = parse_integer(value, 0, 0xf);
        break;
      case CpuinfoKey::part:
        ids_.part = parse_integer(value, 0, 0xfff);
        ++id_blocks_;
        break;
      case CpuinfoKey::revision:
        ids_.revision = parse_integer(value, 0, 0xf);
        break;
      case CpuinfoKey::vendor_id:
        keep_first(vendor_id_, value);
        break;
      case CpuinfoKey::family:
        family_ = family_ ? family_ : parse_integer(value, 0, 0x1ff);
        break;
      case CpuinfoKey::model:
        model_ = model_ ? model_ : parse_integer(value, 0, 0xff);
        break;
      case CpuinfoKey::model_name:
        keep_first(result_.model_name, value);
        break;
      case CpuinfoKey::flags:
        keep_first(result_.x86_flags, value);
        break;
      case CpuinfoKey::package_id:
        current_.package_id = parse_integer(value, 0, INT32_MAX);
        break;
      case CpuinfoKey::core_id:
        current_.core_id = parse_integer(value, 0, INT32_MAX);
        break;
      case CpuinfoKey::siblings:
        current_.siblings = parse_integer(value, 1, cpu_limit);
        break;
      case CpuinfoKey::cores:
        current_.cores = parse_integer(value, 1, cpu_limit);
        break;
      case CpuinfoKey::apic_id:
        current_.apic_id = parse_integer(value, 0, UINT32_MAX);
        break;
      case CpuinfoKey::hardware:
        keep_first(result_.hardware, value);
        break;
      case CpuinfoKey::design:
        current_.design = value;
        break;
      case CpuinfoKey::harmless:
      case CpuinfoKey::other:
        break;
    }
  }

  ProcCpuinfo finish() && {
    // A kernel for one core may print no `processor` line.
    if (result_.processors.empty() && !number_ && id_blocks_ != 0) number_ = 0;
    const bool id_block_is_last = ids_.implementer || ids_.part;
    const auto last_midr = ids_.midr();
    start_processor(std::nullopt);

    result_.arm = id_blocks_ != 0;
    if (id_blocks_ == 1 && result_.processors.size() > 1 && id_block_is_last) {
      result_.one_id_block = true;
      result_.shared_midr = last_midr;
      for (auto& [number, processor] : result_.processors) processor.midr.reset();
    }
    if (!vendor_id_.empty() && family_ && model_) {
      result_.x86 = X86Model{vendor_id_, static_cast<int>(*family_), static_cast<int>(*model_)};
    }
    return std::move(result_);
  }

 private:
  static void keep_first(std::string& kept, std::string_view value) {
    if (kept.empty()) kept = value;
  }

  /// Without a number, the lines that follow belong to no CPU.
  void start_processor(std::optional<int> number) {
    current_.midr = std::exchange(ids_, {}).midr();
    if (number_) result_.processors[*number_] = current_;
    current_ = {};
    number_ = number;
  }

  void read_features(std::string_view line) {
    if (line == last_features_) return;
    const bool first = last_features_.empty();
    last_features_ = line;
    std::set<std::string> names;
    for (std::string_view word; !(word = take_word(line)).empty();) {
      const auto [name, is_new] = names.insert(lower_case(word));
      if (first && is_new) result_.arm_features.push_back(*name);
    }
    std::erase_if(result_.arm_features, [&](const std::string& name) { return !names.contains(name); });
  }

  ProcCpuinfo result_;
  std::optional<int> number_;
  ListedProcessor current_;
  IdBlock ids_;
  std::size_t id_blocks_ = 0;
  std::string last_features_;
  std::string vendor_id_;
  std::optional<std::int64_t> family_;
  std::optional<std::int64_t> model_;
};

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
    const CpuinfoKey key = key_of(trim(take_until(value, ':')));
    if (value = trim(value); !value.empty()) parser.read(key, value);
  });
  return std::move(parser).finish();
}

std::string scrub_proc_cpuinfo(std::string_view text) {
  std::string scrubbed;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  each_cpuinfo_line(text, [&](std::string_view line) {
    // Vendors invent keys for their serial numbers, so only known keys stay.
    if (line.empty() || key_of(trim(line.substr(0, line.find(':')))) != CpuinfoKey::other) {
      scrubbed.append(line).append("\n");
    }
  });
  return scrubbed;
}

}  // namespace zonetrace::cpu
