#include "runtime/cpu/class_rule.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "runtime/cpu/designs/designs.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

constexpr int tier_step_percent = 8;
/// Cores of one big design are binned for boost up to 13% apart, as on the Snapdragon X Elite, and are still
/// alike.
constexpr int boost_step_percent = 20;

struct Standing {
  std::optional<int> size;
  std::optional<std::int64_t> speed;
  /// Such as "big design" and "maximum clock 2.40 GHz".
  std::string size_words, speed_words;
};

/// The evidence that counts on this machine, and each core's standing by it.
struct Scale {
  std::string size_from, speed_from;
  std::vector<Standing> standings;
};

bool share_one_large_design(std::span<const CoreFacts> cores) {
  return std::all_of(cores.begin(), cores.end(), [&](const CoreFacts& core) {
    if (!core.midr || midr_design(*core.midr) != midr_design(cores.front().midr.value_or(0))) return false;
    const ArmPart* part = find_arm_part(*core.midr);
    return part == nullptr || part->size != CoreSize::little;
  });
}

Scale choose_scale(std::span<const CoreFacts> cores, std::string_view rank_source) {
  const auto any = [&](auto test) { return std::any_of(cores.begin(), cores.end(), test); };
  const bool ranked = any([](const CoreFacts& core) { return core.rank.has_value(); });
  const bool by_speed = !ranked && !any([](const CoreFacts& core) { return core.x86; });
  const auto lacks_capacity = [](const CoreFacts& core) { return !core.capacity; };
  const auto differs = [&](const CoreFacts& core) { return core.capacity != cores.front().capacity; };
  const bool by_capacity = !any(lacks_capacity) && any(differs);
  const auto part_of = [&](const CoreFacts& core) {
    return !ranked && core.midr ? find_arm_part(*core.midr) : nullptr;
  };
  const auto speed_of = [&](const CoreFacts& core) -> std::optional<std::int64_t> {
    if (!by_speed) return std::nullopt;
    return by_capacity ? *core.capacity : core.max_khz;
  };
  const bool designs_comparable =
      !any([&](const CoreFacts& core) { return speed_of(core) && !part_of(core); });

  Scale scale;
  for (const CoreFacts& core : cores) {
    Standing& standing = scale.standings.emplace_back(Standing{core.rank, speed_of(core)});
    if (core.rank) standing.size_words = scale.size_from = rank_source;
    if (const ArmPart* part = part_of(core); part != nullptr && designs_comparable) {
      scale.size_from = "core design";
      standing.size = static_cast<int>(part->size);
      standing.size_words = std::array{"little design", "big design", "very big design"}[*standing.size];
    }
    if (!standing.speed) continue;
    scale.speed_from = by_capacity ? "cpu_capacity" : "maximum clock";
    standing.speed_words = scale.speed_from + " " +
                           (by_capacity ? std::to_string(*standing.speed) : format_khz(*standing.speed));
  }
  return scale;
}

/// The tiers, counted from the slowest.
class Tiers {
 public:
  Tiers(const Scale& scale, int step_percent) {
    std::map<int, std::set<std::int64_t>> speeds_of_size;
    for (const Standing& standing : scale.standings) {
      if (!standing.size && !standing.speed) continue;
      auto& speeds = speeds_of_size[standing.size.value_or(0)];
      if (standing.speed) speeds.insert(*standing.speed);
    }
    for (const auto& [size, speeds] : speeds_of_size) {
      floors_.emplace_back(size, 0);
      std::optional<std::int64_t> previous;
      for (const std::int64_t speed : speeds) {
        if (previous && speed * 100 > *previous * (100 + step_percent)) floors_.emplace_back(size, speed);
        previous = speed;
      }
    }
  }

  std::size_t count() const { return floors_.size(); }

  /// A core of unknown speed has a tier only if its size has but one.
  std::optional<std::size_t> of(const Standing& standing) const {
    if (!standing.size && !standing.speed) return std::nullopt;
    const auto at = [&](std::int64_t speed) -> std::size_t {
      const Floor key(standing.size.value_or(0), speed);
      return std::upper_bound(floors_.begin(), floors_.end(), key) - floors_.begin() - 1;
    };
    if (!standing.speed && at(0) != at(INT64_MAX)) return std::nullopt;
    return at(standing.speed.value_or(0));
  }

 private:
  /// The size and the least speed of a tier.
  using Floor = std::pair<int, std::int64_t>;
  std::vector<Floor> floors_;
};

std::string joined(std::string first, std::string_view between, std::string_view second) {
  if (!first.empty() && !second.empty()) first += between;
  return first.append(second);
}

CoreClass class_of_tier(std::size_t tier, std::size_t count) {
  if (tier == 0) return CoreClass::efficiency;
  return count >= 3 && tier + 1 == count ? CoreClass::prime : CoreClass::performance;
}

}  // namespace

Classification classify(std::span<const CoreFacts> cores, std::string_view rank_source) {
  const Scale scale = choose_scale(cores, rank_source);
  const Tiers tiers(scale, share_one_large_design(cores) ? boost_step_percent : tier_step_percent);
  Classification result{.evidence = joined(scale.size_from, " and ", scale.speed_from)};
  CpuList unplaced;
  for (std::size_t i = 0; i < cores.size(); ++i) {
    if (!tiers.of(scale.standings[i])) unplaced.push_back(cores[i].cpu);
  }
  // Thousands of scattered numbers would be repeated in every reason.
  const std::string doubt =
      unplaced.size() > 16 ? std::to_string(unplaced.size()) + " CPUs" : name_cpus(unplaced);

  for (const Standing& standing : scale.standings) {
    Verdict& verdict = result.verdicts.emplace_back();
    const auto tier = tiers.of(standing);
    if (!tier) {
      verdict.reason = "too little is known of this core";
    } else if (tiers.count() == 1) {
      verdict.reason =
          (unplaced.empty() ? "all cores are alike by " : "the known cores are alike by ") + result.evidence;
    } else {
      verdict.core_class = class_of_tier(*tier, tiers.count());
      verdict.reason = joined(standing.size_words, ", ", standing.speed_words) + ": tier " +
                       std::to_string(*tier + 1) + " of " + std::to_string(tiers.count());
    }
    if (tier && !unplaced.empty()) verdict.reason.append("; ").append(doubt).append(" could not be compared");
  }
  return result;
}

}  // namespace zonetrace::cpu
