// Opening a set: which source counts which name.
#include <algorithm>
#include <system_error>
#include <utility>

#include "runtime/counters/names.hpp"
#include "runtime/counters/set.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::counters {
namespace {

using Entry = CounterSet::State::Entry;

/// A name that one source has a formula for.
struct Claim {
  Entry* entry;
  std::optional<cpu::CoreClass> core_class;
  Recipe recipe;
  std::optional<Formula> formula;
};

/// The first source that has the hardware has the say.
void note_lack(Entry& entry, Lack lack) {
  if (entry.lack.absent && lack.absent) {
    if (!cpu::contains(entry.lack.reason, lack.reason)) entry.lack.reason += "; " + lack.reason;
  } else if (!entry.lack || entry.lack.absent) {
    entry.lack = std::move(lack);
  }
}

/// Compiles the claims' formulas, and gives the inputs that they need, each once.
std::vector<Source::Input> gather_inputs(Source& source, std::vector<Claim>& claims, bool& needs_time) {
  std::vector<Source::Input> inputs;
  for (Claim& claim : claims) {
    claim.formula = Formula::parse(claim.recipe.formula, [&](std::string_view word) -> Formula::Step {
      if (const auto value = source.constant(word)) return {.value = *value};
      if (word == "elapsed_ns") {
        needs_time = true;
        return {Formula::Step::input, CounterSet::State::elapsed_input};
      }
      const Source::Input input{std::string(word), claim.core_class};
      const auto index = std::find(inputs.begin(), inputs.end(), input) - inputs.begin();
      if (static_cast<std::size_t>(index) == inputs.size()) inputs.push_back(input);
      return {Formula::Step::input, static_cast<std::uint32_t>(index)};
    });
  }
  return inputs;
}

Lack lack_of(const Claim& claim, const std::vector<Lack>& lacks) {
  if (!claim.formula) return {"its formula in zonetrace's tables cannot be read: " + claim.recipe.formula};
  for (const Formula::Step& step : claim.formula->steps()) {
    if (step.kind == Formula::Step::input && step.index < lacks.size() && lacks[step.index])
      return lacks[step.index];
  }
  return {};
}

/// A formula may get only some of its inputs. Those would hold scarce counters for nothing, so the
/// source is opened again without it, until all that is asked for is had.
void start_source(Source& source, std::vector<Claim> claims, Clock now, const Options& options,
                  CounterSet::State& state) {
  while (!claims.empty()) {
    bool needs_time = false;
    const std::vector<Source::Input> inputs = gather_inputs(source, claims, needs_time);
    Opened opened = inputs.empty() ? Opened() : source.open(inputs, options);
    const auto dropped = std::erase_if(claims, [&](const Claim& claim) {
      Lack lack = lack_of(claim, opened.lacks);
      if (!lack) return false;
      note_lack(*claim.entry, std::move(lack));
      return true;
    });
    if (dropped > 0) continue;

    const std::size_t first_input = state.interval.size();
    for (Claim& claim : claims) {
      claim.entry->formula = std::move(claim.formula);
      claim.entry->first_input = first_input;
      claim.entry->provider = source.name();
      claim.entry->formula_text = std::move(claim.recipe.formula);
      if (!claim.recipe.note.empty()) state.notes.push_back(claim.entry->name + " " + claim.recipe.note);
      claim.entry->lack = {};
    }
    if (needs_time) state.now = now;
    if (opened.session) state.sessions.push_back({std::move(opened.session), first_input, inputs.size()});
    state.interval.resize(first_input + inputs.size());
    state.notes.insert(state.notes.end(), opened.notes.begin(), opened.notes.end());
    return;
  }
}

bool is_plain(const CounterSet::State& state) {
  if (state.sessions.size() != 1 || state.entries.size() != state.interval.size()) return false;
  for (std::size_t i = 0; i < state.entries.size(); ++i) {
    const std::optional<Formula>& formula = state.entries[i].formula;
    if (!formula || formula->steps().size() != 1) return false;
    if (const Formula::Step& only = formula->steps()[0]; only.kind != Formula::Step::input || only.index != i)
      return false;
  }
  return true;
}

}  // namespace

std::string error_text(int error) { return std::generic_category().message(error); }

Result<std::unique_ptr<CounterSet::State>> open_state(const Sources& sources, Clock now,
                                                      std::span<const std::string> names,
                                                      const Options& options) {
  auto state = std::make_unique<CounterSet::State>();
  std::vector<CounterName> wanted;
  for (const std::string& typed : names) {
    auto name = canonical_name(typed);
    if (!name) return name.error();
    const Portable* portable = find_portable(name->counter);
    const Unit unit = portable != nullptr ? portable->unit : Unit::count;
    state->entries.push_back({name->text(), unit, unit == Unit::percent && name->counter != "cpu.busy"});
    wanted.push_back(*std::move(name));
  }

  for (const auto& source : sources) {
    std::vector<Claim> claims;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      Entry& entry = state->entries[i];
      if (entry.formula) continue;
      Recipe recipe = source->recipe(wanted[i].counter);
      if (recipe.lack) note_lack(entry, recipe.lack);
      if (!recipe.formula.empty()) claims.push_back({&entry, wanted[i].core_class, std::move(recipe)});
    }
    start_source(*source, std::move(claims), now, options, *state);
  }

  for (Entry& entry : state->entries) {
    if (!entry.formula && !entry.lack) entry.lack = {"this system gives programs no such counter"};
    const std::string_view reason = entry.formula ? "no sample has been taken" : entry.lack.reason.c_str();
    state->latest.push_back({entry.name, entry.unit, std::nullopt, 0, reason, entry.lack.remedy});
  }
  state->is_plain = is_plain(*state);
  state->summed = state->latest;
  state->total.resize(state->interval.size());
  if (state->now != nullptr) state->opened_at = state->sampled_at = now();
  return state;
}

Result<CounterSet> open_set(const Sources& sources, Clock now, std::span<const std::string> names,
                            const Options& options) {
  auto state = open_state(sources, now, names, options);
  if (!state) return state.error();
  return CounterSet(*std::move(state));
}

}  // namespace zonetrace::counters
