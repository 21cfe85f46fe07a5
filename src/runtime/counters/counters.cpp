#include "zonetrace/counters.hpp"

#include "runtime/counters/gpu/sources.hpp"
#include "runtime/counters/live.hpp"

namespace zonetrace::counters {
namespace {

struct AllSources : LiveSources {
  AllSources() : LiveSources(cpu::info) {
    if (machine) add_gpu_sources(*machine, sources);
  }
};

}  // namespace

void add_gpu_sources(const Machine& machine, Sources& sources) {
  // The driver knows the busy time at every clock, which the counters do not.
  sources.push_back(gpu::make_sysfs_source(machine));
  sources.push_back(adreno::make_source(machine));
  sources.push_back(mali::make_source(machine));
}

std::optional<std::string> find_gpu(const Sources& sources) {
  std::optional<std::string> name;
  for (const auto& source : sources) {
    const Recipe recipe = source->recipe("gpu.cycles");
    if (!recipe.formula.empty() || (recipe.lack && !recipe.lack.absent)) return source->device();
    // A program may be kept from the device, and still read the driver's figures.
    if (!source->recipe("gpu.clock").formula.empty() && !source->device().empty()) name = "";
  }
  return name;
}

std::optional<std::string> find_gpu() { return find_gpu(AllSources().sources); }

Catalog list() { return make_catalog(AllSources().sources, steady_now); }

Result<CounterSet> CounterSet::open(std::span<const std::string> names, const Options& options) {
  return AllSources().open(names, options);
}

}  // namespace zonetrace::counters
