#include "trace/report/tuner_table.hpp"

#include "runtime/tuner/explain.hpp"
#include "runtime/tuner/state_file.hpp"
#include "trace/import/load.hpp"
#include "trace/model/failure.hpp"
#include "zonetrace/cpu.hpp"
#include "zonetrace/reports.hpp"

namespace zonetrace::trace {
namespace {

void add_tuner_rows(TableBuilder& rows, const tuning::State& state, const tuning::ContextState& context) {
  const auto if_set = [](bool set, const Value& value) { return set ? value : Value(); };
  const auto percent = [](std::optional<double> share) { return share ? Value(100 * *share) : Value(); };
  const tuning::ContextName& name = context.name;
  const Value min_size =
      name.size_bits > 0 && name.size_bits < 64 ? Value(1LL << (name.size_bits - 1)) : Value();
  const Value core_class =
      name.core_class > 0 ? Value(cpu::to_string(static_cast<cpu::CoreClass>(name.core_class - 1))) : Value();
  for (const tuning::Standing& rank : tuning::standings(state, context)) {
    const tuning::OptionState& option = *rank.option;
    const bool chosen = option.point == context.best;
    const bool compared = !chosen && state.space.kind != tuning::Kind::budget;
    rows.add_row({state.name, tuning::kind_names[static_cast<int>(state.space.kind)], state.device,
                  tuning::describe(name), if_set(!name.key.empty(), name.key), min_size, core_class,
                  state.space.label(option.point), chosen, state.failures.contains(option.point), option.runs,
                  if_set(option.weight > 0, option.cost), if_set(state.measured, state.cost),
                  if_set(compared, percent(rank.behind)), if_set(compared, percent(rank.error))});
  }
}

}  // namespace

Result<std::vector<tuning::State>> read_tuners(const std::string& path) {
  return without_throwing<std::vector<tuning::State>>(
      [&] {
        ContainerReport report;
        const Input input = unwrap(stream_of(std::make_shared<InputFile>(path)), report);
        auto states = tuning::read_states(input->read_all(tuning::state_size_limit, "a tuner's state"));
        if (!states) throw Failure(states.error().message);
        return std::move(*states);
      },
      shown_name(path) + ": ");
}

Table tuner_table(const std::vector<tuning::State>& states) {
  using enum ColumnType;
  TableBuilder rows({{"tuner", {}, text},
                     {"kind", {}, text},
                     {"device", {}, text},
                     {"context", {}, text},
                     {"key", {}, text},
                     {"min_size", {}, integer},
                     {"core_class", {}, text},
                     {"option", {}, text},
                     {"chosen", {}, integer},
                     {"failed", {}, integer},
                     {"runs", {}, integer},
                     {"cost", {}, real},
                     {"cost_name", {}, text},
                     {"behind", Unit::percent, real},
                     {"error", Unit::percent, real}});
  for (const tuning::State& state : states) {
    for (const tuning::ContextState& context : state.contexts) add_tuner_rows(rows, state, context);
  }
  return std::move(rows).finish();
}

}  // namespace zonetrace::trace

zonetrace::Result<zonetrace::Table> zonetrace::tuner_table(const std::string& path) {
  const auto states = trace::read_tuners(path);
  if (!states) return states.error();
  return trace::tuner_table(*states);
}
