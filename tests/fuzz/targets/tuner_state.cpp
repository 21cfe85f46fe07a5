#include "fuzz/target.hpp"
#include "runtime/tuner/explain.hpp"
#include "runtime/tuner/state_file.hpp"

namespace zonetrace::fuzz {
namespace {

Tuner tuner_for(const tuning::State& state) {
  const TunerOptions settings{.tag = state.tag};
  const tuning::Space& space = state.space;
  if (space.kind == tuning::Kind::choice) return Choice(state.name, space.options, settings);
  if (space.kind == tuning::Kind::fit) return Fit(state.name, space.ranges, settings);
  return Budget(state.name, space.ranges.at(0), 4e6, settings);
}

void go_on_learning(tuning::State state) {
  state.device = tuning::this_device();
  Tuner tuner = tuner_for(state);
  if (!tuner.load_json(tuning::write_states({state}))) return;
  for (const tuning::ContextState& context : state.contexts) {
    const std::uint64_t bits = context.name.size_bits;
    for (int i = 0; i < 12; ++i) {
      const Pick pick = tuner.pick({bits == 0 ? 0 : std::uint64_t{1} << (bits - 1), context.name.key});
      require(state.space.find(tuner.label(pick)).ok(), "a pick is one of the options", tuner.label(pick));
      tuner.report(pick, 1e6 * (1 + i % 5));
    }
  }
  require(!tuner.explain().empty(), "a tuner explains itself");
  const Result<void> loaded = tuner.load_json(tuner.json());
  require(loaded.ok(), "a tuner loads its own state", loaded ? "" : loaded.error().message);
}

/// All but the measurements, which saving rounds.
std::string choices_in(const std::vector<tuning::State>& states) {
  std::string text;
  for (const tuning::State& state : states) {
    text += state.name + state.tag + state.space.describe() + state.space.label(state.space.start());
    for (const auto& [point, reason] : state.failures) text += state.space.label(point) + reason;
    for (const tuning::ContextState& context : state.contexts) {
      text += tuning::describe(context.name) + state.space.label(context.best);
      for (const tuning::OptionState& option : context.options) text += state.space.label(option.point);
    }
  }
  return text;
}

void read_tuner_state(std::string_view input) {
  const auto states = tuning::read_states(input);
  if (!states) return require(!states.error().message.empty(), "a refusal says why");

  const auto again = tuning::read_states(tuning::write_states(*states));
  require(again.ok(), "state that was read can be saved and read again", again ? "" : again.error().message);
  require_same(choices_in(*again), choices_in(*states), "saving changes no state");
  for (const tuning::State& state : *states) {
    require(!tuning::explain(state).empty(), "saved state is explained");
    go_on_learning(state);
  }
}

const Registration tuner_state("tuner_state", {read_tuner_state});

}  // namespace
}  // namespace zonetrace::fuzz
