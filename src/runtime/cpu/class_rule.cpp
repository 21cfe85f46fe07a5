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

enum class SizeFrom { nothing, rank, design };
enum class SpeedFrom { nothing, capacity, clock };

struct Standing {
  std::optional<int> size;
  std::optional<std::int64_t> speed;
};

/// The evidence that counts on this machine, and each core's standing by it.
struct Scale {
  SizeFrom size_from = SizeFrom::nothing;
  SpeedFrom speed_from = SpeedFrom::nothing;
  int step_percent = tier_step_percent;
  std::vector<Standing> standings;
};

SpeedFrom choose_speed(std::span<const CoreFacts> cores) {
  const auto any = [&](auto test) { return std::any_of(cores.begin(), cores.end(), test); };
  if (any([](const CoreFacts& core) { return core.x86 || core.rank; })) return SpeedFrom::nothing;
  if (!any([](const CoreFacts& core) { return !core.capacity; }) &&
      any([&](const CoreFacts& core) { return core.capacity != cores.front().capacity; })) {
    return SpeedFrom::capacity;
  }
  return any([](const CoreFacts& core) { return core.max_khz.has_value(); }) ? SpeedFrom::clock
                                                                             : SpeedFrom::nothing;
}

bool share_one_large_design(std::span<const CoreFacts> cores) {
  return std::all_of(cores.begin(), cores.end(), [&](const CoreFacts& core) {
    if (!core.midr || midr_design(*core.midr) != midr_design(cores.front().midr.value_or(0))) return false;
    const ArmPart* part = find_arm_part(*core.midr);
    return part == nullptr || part->size != CoreSize::little;
  });
}

Scale choose_scale(std::span<const CoreFacts> cores) {
  Scale scale{.speed_from = choose_speed(cores)};
  if (share_one_large_design(cores)) scale.step_percent = boost_step_percent;
  const bool ranked =
      std::any_of(cores.begin(), cores.end(), [](const CoreFacts& core) { return core.rank; });
  bool sizes_comparable = true;
  for (const CoreFacts& core : cores) {
    Standing standing{.size = core.rank};
    if (const ArmPart* part = !ranked && core.midr ? find_arm_part(*core.midr) : nullptr) {
      standing.size = static_cast<int>(part->size);
    }
    if (scale.speed_from == SpeedFrom::capacity) standing.speed = core.capacity;
    if (scale.speed_from == SpeedFrom::clock) standing.speed = core.max_khz;
    if (standing.size) scale.size_from = ranked ? SizeFrom::rank : SizeFrom::design;
    if (standing.speed && !standing.size) sizes_comparable = false;
    scale.standings.push_back(standing);
  }
  if (!sizes_comparable) {
    scale.size_from = SizeFrom::nothing;
    for (Standing& standing : scale.standings) standing.size.reset();
  }
  return scale;
}

/// The tiers, counted from the slowest.
class Tiers {
 public:
  explicit Tiers(const Scale& scale) {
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
        if (previous && speed * 100 > *previous * (100 + scale.step_percent))
          floors_.emplace_back(size, speed);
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

std::string describe_scale(const Scale& scale, std::string_view rank_source) {
  const std::array<std::string_view, 3> sizes = {"", rank_source, "core design"};
  const std::array<std::string_view, 3> speeds = {"", "cpu_capacity", "maximum clock"};
  return joined(std::string(sizes[static_cast<std::size_t>(scale.size_from)]), " and ",
                speeds[static_cast<std::size_t>(scale.speed_from)]);
}

std::string describe_standing(const Scale& scale, const Standing& standing, std::string_view rank_source) {
  std::string size;
  if (standing.size && scale.size_from == SizeFrom::design) {
    size = std::array{"little design", "big design", "very big design"}[*standing.size];
  } else if (standing.size) {
    size = rank_source;
  }
  if (!standing.speed) return size;
  return joined(size, ", ",
                scale.speed_from == SpeedFrom::capacity ? "cpu_capacity " + std::to_string(*standing.speed)
                                                        : "maximum clock " + format_khz(*standing.speed));
}

CoreClass class_of_tier(std::size_t tier, std::size_t count) {
  if (tier == 0) return CoreClass::efficiency;
  return count >= 3 && tier + 1 == count ? CoreClass::prime : CoreClass::performance;
}

}  // namespace

Classification classify(std::span<const CoreFacts> cores, std::string_view rank_source) {
  const Scale scale = choose_scale(cores);
  const Tiers tiers(scale);
  Classification result{.evidence = describe_scale(scale, rank_source)};
  CpuList unplaced;
  for (std::size_t i = 0; i < cores.size(); ++i) {
    if (!tiers.of(scale.standings[i])) unplaced.push_back(cores[i].cpu);
  }
  // Thousands of scattered numbers would be repeated in every reason.
  const std::string doubt =
      unplaced.size() > 16 ? std::to_string(unplaced.size()) + " CPUs" : name_cpus(unplaced);

  for (const Standing& standing : scale.standings) {
    Verdict verdict;
    const auto tier = tiers.of(standing);
    if (!tier) {
      verdict.reason = "too little is known of this core";
    } else if (tiers.count() == 1) {
      verdict.reason =
          (unplaced.empty() ? "all cores are alike by " : "the known cores are alike by ") + result.evidence;
    } else {
      verdict.core_class = class_of_tier(*tier, tiers.count());
      verdict.reason = describe_standing(scale, standing, rank_source) + ": tier " +
                       std::to_string(*tier + 1) + " of " + std::to_string(tiers.count());
    }
    if (tier && !unplaced.empty()) verdict.reason.append("; ").append(doubt).append(" could not be compared");
    result.verdicts.push_back(std::move(verdict));
  }
  return result;
}

}  // namespace zonetrace::cpu
