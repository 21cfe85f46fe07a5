#include <algorithm>

#include "runtime/counters/names.hpp"
#include "runtime/counters/set.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::counters {
namespace {

/// Opens the counter alone, so that no other is in its way.
void try_counter(const Sources& sources, Clock now, Counter& counter) {
  const auto state = open_state(sources, now, {&counter.name, 1}, {});
  if (!state) {
    counter.reason = state.error().message;
    return;
  }
  const CounterSet::State::Entry& entry = (*state)->entries.front();
  counter.provider = entry.provider;
  counter.formula = entry.formula_text;
  counter.reason = entry.lack.reason;
  counter.remedy = entry.lack.remedy;
}

/// A source works if it can open the inputs of any portable counter.
Provider try_source(Source& source) {
  Provider provider{std::string(source.name()), source.device()};
  Lack first;
  for (const Portable& portable : portable_counters()) {
    const Recipe recipe = source.recipe(portable.name);
    std::vector<Source::Input> inputs;
    Formula::parse(recipe.formula, [&](std::string_view word) {
      if (word != "elapsed_ns" && !source.constant(word)) inputs.push_back({std::string(word)});
      return Formula::Step();
    });
    std::vector<Lack> lacks = inputs.empty() ? std::vector{recipe.lack} : source.open(inputs, {}).lacks;
    std::erase_if(lacks, [](const Lack& lack) { return !lack; });
    if (!inputs.empty() && lacks.empty()) return provider;
    if (!first && !lacks.empty()) first = lacks.front();
  }
  provider.reason = first.reason;
  provider.remedy = first.remedy;
  return provider;
}

}  // namespace

const Counter* Catalog::find(std::string_view name) const {
  const auto found = std::find_if(counters.begin(), counters.end(),
                                  [&](const Counter& known) { return cpu::same_letters(known.name, name); });
  return found != counters.end() ? &*found : nullptr;
}

Catalog make_catalog(const Sources& sources, Clock now) {
  Catalog catalog;
  for (const Portable& portable : portable_counters()) {
    Counter counter{std::string(portable.name), portable.unit, std::string(portable.meaning), true};
    try_counter(sources, now, catalog.counters.emplace_back(std::move(counter)));
  }
  for (const auto& source : sources) {
    catalog.providers.push_back(try_source(*source));
    Counter counter;
    std::string tried_kind;
    for (VendorCounter& vendors : source->vendor_counters()) {
      counter.name = std::move(vendors.name);
      counter.meaning = std::move(vendors.meaning);
      if (vendors.kind != tried_kind) try_counter(sources, now, counter);
      counter.formula.clear();
      tried_kind = std::move(vendors.kind);
      catalog.counters.push_back(counter);
    }
  }
  return catalog;
}

}  // namespace zonetrace::counters
