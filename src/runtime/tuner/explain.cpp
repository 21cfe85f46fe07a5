#include "runtime/tuner/explain.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <tuple>

#include "runtime/text/quantities.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::tuning {
namespace {

/// Of a fit or a budget, which may have tried dozens.
constexpr std::size_t most_rows_shown = 6;

using Row = std::vector<std::string>;

std::string count_text(std::uint64_t count) { return text::format_count(static_cast<std::int64_t>(count)); }
std::string count_text(std::uint64_t count, std::string_view singular) {
  return text::format_count(static_cast<std::int64_t>(count), singular);
}

std::string three_digits(double number) {
  const double size = std::abs(number);
  if (size >= 100 && size < 1e15) return text::format_count(std::llround(number));
  std::array<char, 32> digits{};
  char* first = digits.data();
  return {first, std::to_chars(first, first + digits.size(), number, std::chars_format::general, 3).ptr};
}

std::string percent_text(double share) {
  const double tenths = std::round(share * 1000);
  return three_digits(std::abs(tenths) < 100 ? tenths / 10 + 0.0 : std::round(share * 100)) + "%";
}

std::string cost_text(const State& state, double cost) {
  if (!state.measured || (state.cost != "time" && state.cost != "cpu.time")) return three_digits(cost);
  return cost >= 100 && cost < 1e18 ? text::format_duration(std::llround(cost)) : three_digits(cost) + " ns";
}

/// Numbers first and aligned to the right, so that the width of a name does not matter.
void append_rows(std::string& out, const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const Row& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      out.append(2 + widths[i] - row[i].size(), ' ').append(row[i]);
    out.append("  ").append(row.back()).append("\n");
  }
}

std::string gain_text(const State& state, const ContextState& context, const std::vector<Standing>& ranks) {
  std::string words;
  const Point start = state.space.start();
  const std::string first = state.space.kind == Kind::choice ? "the first option" : "the start";
  for (const Standing& rank : ranks) {
    if (rank.option->point != start || start == context.best || !rank.behind || *rank.behind <= 0) continue;
    words += ", which costs " + percent_text(*rank.behind / (1 + *rank.behind)) + " less than " + first +
             " (" + state.space.label(start) + ")";
  }
  if (start == context.best) words += ", " + first;
  words += ".";
  if (ranks.size() > 1 && ranks[1].behind) {
    const std::string next = state.space.label(ranks[1].option->point);
    words += *ranks[1].behind < 2 * *ranks[1].error ? " It is not yet clearly ahead of " + next + "." : "";
  }
  const double explored = context.explored / static_cast<double>(std::max<std::uint64_t>(context.runs, 1));
  return words + "\n" + count_text(context.runs, "run") + "; trying others added " + percent_text(explored) +
         ".";
}

std::string budget_text(const State& state, const ContextState& context, const std::vector<Standing>& ranks) {
  std::string words;
  for (const Standing& rank : ranks) {
    if (rank.option->point != context.best || rank.option->weight == 0) continue;
    words += ", which takes " + percent_text(rank.option->cost / state.limit) + " of the limit; " +
             percent_text(-std::expm1(-context.margin)) + " is kept for noise";
  }
  const double missed =
      static_cast<double>(context.over) / static_cast<double>(std::max<std::uint64_t>(context.runs, 1));
  return words + ".\n" + count_text(context.runs, "frame") + "; " + count_text(context.over) + " (" +
         percent_text(missed) + ") went over the limit.";
}

std::vector<Row> option_rows(const State& state, const std::vector<Standing>& ranks) {
  const bool budget = state.space.kind == Kind::budget;
  std::vector<Row> rows = {budget ? Row{"FRAMES", "TYPICAL", "VALUE"}
                                  : Row{"RUNS", "TYPICAL", "SPIKES", "BEHIND", "ERROR", "OPTION"}};
  for (const Standing& rank : ranks) {
    const OptionState& option = *rank.option;
    Row& row = rows.emplace_back(
        Row{count_text(option.runs), option.weight > 0 ? cost_text(state, option.cost) : "?"});
    if (!budget) {
      const bool compared = &rank != ranks.data() && rank.behind;
      row.push_back(option.tail.samples >= 1 ? percent_text(option.tail.spikes / option.tail.samples) : "");
      row.push_back(compared ? percent_text(*rank.behind) : "");
      row.push_back(compared ? percent_text(*rank.error) : "");
    }
    row.push_back(state.space.label(option.point) +
                  (state.failures.contains(option.point) ? " (failed)" : ""));
  }
  return rows;
}

void append_context(std::string& out, const State& state, const ContextState& context) {
  std::vector<Standing> ranks = standings(state, context);
  const bool budget = state.space.kind == Kind::budget;
  const std::string where = describe(context.name);
  out += "\n" + (where.empty() ? "It" : "For " + where + ", it") + (budget ? " holds " : " chose ");
  out += state.space.label(context.best) + (budget ? budget_text : gain_text)(state, context, ranks);
  if (context.switches > 0) out += " It switched " + count_text(context.switches, "time") + ".";
  if (context.shifts > 0) out += " The cost jumped " + count_text(context.shifts, "time") + ".";
  out += '\n';

  const std::size_t tried = ranks.size();
  if (state.space.kind != Kind::choice && tried > most_rows_shown) {
    if (budget) {
      std::stable_sort(ranks.begin(), ranks.end(), [&](const Standing& a, const Standing& b) {
        return std::pair(a.option->point == context.best, a.option->runs) >
               std::pair(b.option->point == context.best, b.option->runs);
      });
    }
    ranks.resize(most_rows_shown);
  }
  append_rows(out, option_rows(state, ranks));
  if (tried > ranks.size()) out += "  and " + count_text(tried - ranks.size()) + " more\n";
}

}  // namespace

std::string describe(const ContextName& name) {
  if (name.overflow) return "all further contexts";
  std::string words;
  if (!name.key.empty()) words += ", \"" + name.key + "\"";
  if (name.size_bits > 0) {
    const std::uint64_t least = std::uint64_t{1} << (name.size_bits - 1);
    words += ", size " + std::to_string(least) + (least > 1 ? "-" + std::to_string(least - 1 + least) : "");
  }
  if (name.core_class > 0) {
    words.append(", ")
        .append(cpu::to_string(static_cast<cpu::CoreClass>(name.core_class - 1)))
        .append(" cores");
  }
  return words.erase(0, 2);
}

std::vector<Standing> standings(const State& state, const ContextState& context) {
  const auto is_known = [&](const OptionState& option) {
    return option.weight > 0 && option.cost + context.offset > 0;
  };
  const auto best = std::find_if(context.options.begin(), context.options.end(),
                                 [&](const OptionState& option) { return option.point == context.best; });
  std::vector<Standing> ranks;
  for (const OptionState& option : context.options) {
    Standing& rank = ranks.emplace_back(Standing{&option});
    if (best == context.options.end() || !is_known(*best) || !is_known(option) || best->cost == 0) continue;
    const double own = (option.cost + context.offset) * std::exp(option.tail.excess_over(best->tail));
    rank.behind = (own - context.offset - best->cost) / std::abs(best->cost);
    rank.error = own / std::abs(best->cost) *
                 std::hypot(option.noise / std::sqrt(option.weight), best->noise / std::sqrt(best->weight));
  }
  const auto order = [&](const Standing& rank) {
    const Point point = rank.option->point;
    const double place =
        state.space.kind == Kind::budget ? -static_cast<double>(point) : rank.behind.value_or(HUGE_VAL);
    return std::tuple(point != context.best, state.failures.contains(point), place);
  };
  std::stable_sort(ranks.begin(), ranks.end(),
                   [&](const Standing& a, const Standing& b) { return order(a) < order(b); });
  return ranks;
}

std::string explain(const State& state) {
  constexpr std::string_view verbs[] = {" chooses among ", " fits ", " sets "};
  std::string out =
      state.name + std::string(verbs[static_cast<int>(state.space.kind)]) + state.space.describe();
  if (state.space.kind == Kind::budget) out += " to stay within " + cost_text(state, state.limit);
  out += ".\nThe cost is " +
         (state.measured || state.contexts.empty() ? state.cost : "the program's own number");
  out += state.per_unit ? " for each unit of work" : "";
  out += ", on " + state.device + (state.tag.empty() ? "" : " (" + state.tag + ")") + ".\n";
  for (const auto& [point, reason] : state.failures) {
    out += state.space.label(point) + " has failed" + (reason.empty() ? "" : ": " + reason) + ".\n";
  }
  for (const std::string& note : state.notes) out += "Note: " + note + ".\n";
  if (state.contexts.empty()) out += "It has measured nothing yet.\n";
  for (const ContextState& context : state.contexts) append_context(out, state, context);
  return out;
}

}  // namespace zonetrace::tuning
