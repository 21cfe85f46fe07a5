#include <fmt/format.h>

#include <algorithm>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/diff/changes.hpp"

namespace zonetrace::trace::diffing {
namespace {

constexpr std::array<std::string_view, measure_count> measure_phrases = {
    "", " without its waits for a CPU", " with each call cut to the 90th percentile",
    " with each call cut to the median", " with each call cut to the 20th percentile"};

/// A gate that cannot tell may have a hundred rows to say it of.
constexpr std::size_t most_doubts = 8;

constexpr std::string_view in_turns = "runs of both builds in turns, or on a quiet machine, would tell";

class RowJudge {
 public:
  RowJudge(const Runs& runs, const Change& change, const Change& whole, const DiffRules& rules)
      : runs_(runs),
        change_(change),
        whole_(whole),
        rules_(rules),
        limit_(*rules.fail_above / 100),
        slight_(change.kind == "zone" ? whole.sides[0].total * rules.min_share / 100 : 0) {}

  Judgement judge() const {
    if (change_.kind != "zone") return judge_timing();
    if (change_.sides[0].total_is_unknown || change_.sides[1].total_is_unknown)
      return unknown(
          fmt::format("{} has calls whose ends were lost; record with a larger buffer", change_.path));
    if (change_.trends.empty()) return {};
    // What never ended took at least its time so far: enough to fail NEW, but not to be a baseline.
    if (auto hang = hang_in(0)) return {Verdict::unknown, hang->sentence, true};
    Judgement judgement = judge_growth();
    if (judgement.verdict == Verdict::failed) return judgement;
    return hang_in(1).value_or(judgement);
  }

 private:
  static Judgement unknown(std::string sentence) { return {Verdict::unknown, std::move(sentence)}; }

  const Trend& trend(Measure measure) const { return change_.trends[measure]; }
  /// The factor keeps a growth of exactly the threshold from failing by a rounding error.
  bool exceeds(double before, double after) const { return after > before * (1 + limit_ + 1e-11); }
  bool is_above(const Trend& t) const { return exceeds(t.before, t.after); }
  bool is_well_above(const Trend& t) const { return is_above(t) && t.change() >= slight_; }
  bool is_surely_above(const Trend& t) const { return is_above(t) && t.stands_out(); }
  bool is_surely_below(const Trend& t) const { return !exceeds(t.before, t.after + t.noise.value_or(0)); }
  /// Its noise rules out a growth above the threshold. Few runs rarely do that, so a growth of at most half
  /// the threshold also passes if one and a half times the threshold is ruled out.
  bool passes(const Trend& t) const {
    const double allowed = t.before * (limit_ + 1e-11);
    if (is_above(t)) return false;
    return t.most_change <= allowed * (t.change() <= allowed / 2 ? 1.5 : 1) || t.most_change < slight_;
  }

  bool waits_are_known() const {
    return !change_.sides[0].waits_are_unknown && !change_.sides[1].waits_are_unknown;
  }
  bool was_quiet(std::size_t side) const {
    return !exceeds(whole_.sides[side].least, whole_.sides[side].total);
  }
  /// A call that outlasts a turn on the CPU is interrupted every time, so on a busy machine no cut rids it of
  /// waits.
  bool cuts_hold_waits() const {
    constexpr double turn = 2e6;
    const double divisor = runs_.sides[1][0].divisor;
    return waits_are_known() && !(was_quiet(0) && was_quiet(1)) &&
           trend(cut_to_p20).after * divisor > turn * change_.sides[1].calls.value_or(0);
  }
  /// These two hold wherever the waits fell. They ask the total too, since a program that spins or sleeps
  /// until a deadline does less work when it waits more.
  bool grew_beyond_any_load() const {
    const double before = change_.sides[0].most, after = change_.sides[1].least;
    return is_above(trend(total)) && exceeds(before, after) && after - before >= slight_;
  }
  bool held_despite_any_load() const { return !exceeds(change_.sides[0].least, trend(total).after); }
  /// A thread's waits are known in all, but fall on its zones by chance. Work that one of them gained shows
  /// in the whole.
  bool is_only_waiting() const {
    if (!waits_are_known() || whole_.trends.empty() || grew_beyond_any_load()) return false;
    const Trend& own = trend(without_waits);
    const bool is_exact = change_.sides[1].least >= change_.sides[1].most;
    if (is_exact) return !is_above(own);
    return !is_well_above(own) || whole_.trends[without_waits].change() < own.change() / 2;
  }

  /// New threads that have no zones make the others wait too, but they add to the program's CPU time.
  bool waits_for_other_programs() const {
    if (!is_only_waiting()) return false;
    if (any_run(runs_, [](const Measured& run) { return !run.facts.cpu_time; })) return !was_quiet(0);
    const RunValues cpu_times = each_run(
        runs_, [](const Measured& run) { return static_cast<double>(*run.facts.cpu_time) / run.divisor; });
    return !exceeds(median_of(cpu_times[0]), median_of(cpu_times[1]));
  }

  std::string growth_text(Measure measure) const {
    const Trend& t = trend(measure);
    const auto amount = [&](double value) {
      if (value < 1000 && unit_of(change_.metric) == Unit::none)
        return fmt::format("{:.4g} {}", value, name_of(change_.metric));
      return format_weight(rounded(value), change_.metric);
    };
    const bool is_total = t.before == trend(total).before && t.after == trend(total).after;
    return fmt::format("{} {} by {:.1f}%{}, from {} to {}", change_.path, t.change() < 0 ? "shrank" : "grew",
                       std::abs(t.percent(t.change())), is_total ? "" : measure_phrases[measure],
                       amount(t.before), amount(t.after));
  }

  Judgement failed(Measure measure) const {
    std::string sentence = growth_text(measure);
    if (change_.hung_time(runs_, 1) > 0) sentence += "; a call never ended";
    return {Verdict::failed, std::move(sentence)};
  }

  Judgement disagreement(Measure grown, Measure held, std::string_view remedy) const {
    const Trend& t = trend(held);
    return unknown(fmt::format("{}, but by {:.1f}%{}, so the machine may have been busier for one side; {}",
                               growth_text(grown), t.percent(t.change()),
                               held == total ? " in all" : measure_phrases[held], remedy));
  }

  Judgement judge_timing() const {
    // A start that hung has no time, and a process that hung draws no frames.
    const std::size_t present = change_.sides[1].runs, all = runs_.sides[1].size();
    if (change_.sides[0].runs == runs_.sides[0].size() && present < (change_.kind == "start" ? all : 1)) {
      return unknown(fmt::format(
          "{} is in every run of OLD, but in {} of NEW; record it there, or leave it out with --process",
          change_.path, present == 0 ? "no run" : fmt::format("only {} of the {}", present, all)));
    }
    if (change_.trends.empty()) return {};
    if (!trend(total).noise && runs_.sides[0].size() + all > 2 && is_above(trend(total)))
      return unknown(growth_text(total) +
                     ", but too few runs have it to tell that from noise; more runs would tell");
    return judge_growth();
  }

  Judgement judge_growth() const {
    if (trend(total).before <= 0) return {};
    return trend(total).noise ? judge_sets() : judge_pair();
  }

  /// Two runs show no noise, so the measures must vouch for each other.
  Judgement judge_pair() const {
    constexpr std::string_view more_runs = "five runs a side, with --old and --new, would tell";
    if (auto doubt = sampling_doubt()) return *doubt;
    if (grew_beyond_any_load()) return failed(total);
    if (held_despite_any_load()) return {};
    std::optional<Measure> held;
    for (const Measure measure : {without_waits, cut_to_p90, cut_to_p50, cut_to_p20}) {
      if (!is_above(trend(measure))) held = measure;
    }
    if (!held) {
      if (!cuts_hold_waits() || (!whole_.trends.empty() && is_above(whole_.trends[without_waits])))
        return failed(is_above(trend(total)) ? total : without_waits);
      return unknown(fmt::format("{}, but its calls are long and the machine was busy; {}",
                                 growth_text(total), more_runs));
    }
    if (is_above(trend(cut_to_p20))) return disagreement(cut_to_p20, *held, more_runs);
    if (&change_ == &whole_ ? waits_for_other_programs() : is_only_waiting()) return {};
    for (const Measure measure : {total, without_waits, cut_to_p90, cut_to_p50}) {
      if (is_well_above(trend(measure))) return disagreement(measure, *held, more_runs);
    }
    return {};
  }

  Judgement judge_sets() const {
    if (passes(trend(total)) && held_despite_any_load()) return judge_slow_runs();
    const Measure steadiest = change_.steadiest();
    // A load that one side had throughout looks like a change in some measures, but never in all.
    const bool short_calls_grew = !passes(trend(cut_to_p20)) && !cuts_hold_waits();
    const bool work_held = waits_are_known() && is_surely_below(trend(without_waits));
    const bool is_own =
        grew_beyond_any_load() || (waits_are_known() && !is_only_waiting() && !is_surely_below(trend(total)));
    for (const Measure measure : {without_waits, cut_to_p90, cut_to_p50, cut_to_p20}) {
      if (is_surely_above(trend(measure)) && !work_held && (is_own || short_calls_grew))
        return failed(is_surely_above(trend(total)) ? total : measure);
    }
    if (is_surely_above(trend(cut_to_p20)) && short_calls_grew)
      return disagreement(cut_to_p20, without_waits, in_turns);
    if (!passes(trend(steadiest))) return too_noisy(steadiest);

    // The steadiest measure may be blind to a stall, or to waits that the change itself has caused.
    if (grew_beyond_any_load()) return too_noisy(total);
    if (waits_for_other_programs()) return judge_slow_runs();
    for (const Measure measure : {total, without_waits, cut_to_p90, cut_to_p50}) {
      const Trend& t = trend(measure);
      if (!is_well_above(t)) continue;
      const bool old_runs_agree = t.range_before <= limit_ * t.before;
      // What OLD's own runs show to follow the load says nothing about NEW.
      if (!waits_are_known() && !was_quiet(0) && !old_runs_agree && measure != cut_to_p50) continue;
      if (t.stands_out()) return disagreement(measure, steadiest, in_turns);
      if (old_runs_agree && (&change_ == &whole_ || was_quiet(0))) return too_noisy(measure);
    }
    return judge_slow_runs();
  }

  /// A median is blind to what happens in two runs of five. Their noise is unknown, so the bar is doubled.
  Judgement judge_slow_runs() const {
    const double before = change_.sides[0].most_of_slow_runs, after = change_.sides[1].least_of_slow_runs;
    if (before <= 0 || after <= before * (1 + 2 * limit_ + 1e-11) || after - before < slight_) return {};
    return unknown(
        fmt::format("{} held in most runs, but the slow runs of NEW took {:.1f}% longer than those of OLD; "
                    "more runs would tell",
                    change_.path, 100 * (after - before) / before));
  }

  Judgement too_noisy(Measure measure) const {
    const Trend& t = trend(measure);
    if (is_surely_above(t))
      return unknown(
          fmt::format("{}, but a busy machine may explain that; {}", growth_text(measure), in_turns));
    const std::string noise =
        is_above(t) ? fmt::format("noise explains up to {:.1f}%", t.percent(*t.noise))
                    : fmt::format("noise could hide a growth of {:.1f}%", t.percent(t.most_change));
    return unknown(fmt::format("{}, but {}; more runs would tell, as would longer ones or a quieter machine",
                               growth_text(measure), noise));
  }

  /// A count of samples varies by about its square root, even on a quiet machine.
  std::optional<Judgement> sampling_doubt() const {
    if (change_.kind != "zone" ||
        runs_.sides[0][0].by(change_.metric) == runs_.sides[1][0].by(change_.metric))
      return std::nullopt;
    double variance = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      const Measured& run = runs_.sides[side][0];
      const std::int64_t samples = run.zone(change_.id).samples;
      const double weight = change_.sides[side].total;
      if (run.is_sampled(change_.metric) && samples > 0)
        variance += weight * weight / static_cast<double>(samples);
      if (unit_of(change_.metric) == Unit::bytes) variance += weight * run.bytes_per_sample;
    }
    Trend t = trend(total);
    t.noise = 3 * std::sqrt(variance);
    t.most_change = t.change() + 1.645 * std::sqrt(variance);
    if (variance == 0 || is_surely_above(t) || passes(t)) return std::nullopt;
    return unknown(fmt::format("{}, but it has too few samples; longer runs or faster sampling would tell",
                               growth_text(total)));
  }

  /// A recording that stops in the middle of a call is usual, and so is a zone that lasts as long as the
  /// program.
  std::optional<Judgement> hang_in(std::size_t side) const {
    if (change_.metric == Metric::calls) return std::nullopt;
    const bool others_end_it = std::ranges::all_of(runs_.sides[1 - side], [&](const Measured& run) {
      return run.zone(change_.id).open_calls == 0 && run.zone(change_.id).finished_calls > 0;
    });
    const bool others_hang = change_.hung_time(runs_, 1 - side) > 0;
    for (const Measured& run : runs_.sides[side]) {
      const ZoneTimes zone = run.zone(change_.id);
      if (zone.open_calls == 0) continue;
      // On both sides, it is more likely a thread that has run out of work.
      const double felt =
          run.zone(profiles::CallTree::root).by[total] * (others_hang ? 0.5 : rules_.min_share / 100);
      const bool stopped_early = side == 1 && !rules_.per &&
                                 exceeds(static_cast<double>(zone.finished_calls + zone.open_calls),
                                         change_.sides[0].calls.value_or(0));
      if (zone.hung_time <= felt && !(others_end_it && (zone.finished_calls == 0 || stopped_early))) continue;
      return unknown(
          fmt::format("a call of {} never ended in {}{}; let the program finish, or leave the zone out with "
                      "--thread or --name",
                      change_.path, run.name,
                      zone.hung_time > 0 ? ", after " + text::format_duration(rounded(zone.hung_time)) : ""));
    }
    return std::nullopt;
  }

  const Runs& runs_;
  const Change& change_;
  const Change& whole_;
  const DiffRules& rules_;
  /// The threshold, as a fraction.
  double limit_;
  /// A change of less is no more than a zone that is too small to fail.
  double slight_;
};

std::vector<Judgement> judge(const Runs& runs, const std::vector<Change>& changes, const DiffRules& rules) {
  std::vector<Judgement> judgements;
  judgements.reserve(changes.size());
  for (const Change& change : changes)
    judgements.push_back(change.matters ? RowJudge(runs, change, changes.front(), rules).judge()
                                        : Judgement());
  if (std::ranges::none_of(judgements, &Judgement::old_hung)) return judgements;
  // All that would have come after the hang is missing from OLD too.
  for (Judgement& row : judgements) {
    if (row.verdict == Verdict::failed) row = {Verdict::unknown, row.sentence + ", but OLD did not finish"};
  }
  return judgements;
}

/// Sentences on what keeps the gate from judging any row.
std::vector<std::string> doubts_of_runs(const Runs& runs, const DiffRules& rules) {
  std::vector<std::string> doubts;
  for (const auto& side : runs.sides) {
    const Measured& run = side.front();
    if (run.facts.losses.empty() || rules.keep_lossy) continue;
    doubts.push_back(
        fmt::format("{} is incomplete ({}); a recording that loses nothing would tell, as with a larger "
                    "buffer; --keep-lossy judges what is left",
                    run.name, fmt::join(run.facts.losses, "; ")));
  }
  // Folded stacks do not name their unit, and ours depends on the run.
  const Measured &before = runs.sides[0].front(), &after = runs.sides[1].front();
  if (before.is_folded && after.is_folded) {
    const auto whole = [](const Measured& run) {
      return static_cast<double>(run.by(Metric::samples).at(profiles::CallTree::root).total);
    };
    if (std::max(whole(before), whole(after)) > 300 * std::min(whole(before), whole(after)))
      doubts.emplace_back(
          "the folded stacks differ so much that their units may differ; saved profiles, or one --unit for "
          "both, would tell");
  }
  return doubts;
}

// The runs that were set aside may be the slow ones: more work loses more events, and a crash leaves no file.
void doubt_unusable_runs(const Runs& runs, std::vector<std::string>& doubts) {
  for (std::size_t side = 0; side < 2; ++side) {
    const std::size_t used = runs.sides[side].size(), unusable = runs.unusable[side];
    if (unusable >= used)
      doubts.push_back(fmt::format("{} of the {} runs of {} were set aside; whole recordings would tell",
                                   unusable, used + unusable, side_names[side]));
  }
  if (runs.lossy_hang)
    doubts.push_back(fmt::format(
        "a call never ended in {}, which also lost events; a whole recording would tell", *runs.lossy_hang));
}

// A recording of a fixed length holds fewer calls once they are slower, and the same total.
void doubt_lengths(const Runs& runs, const std::vector<Change>& changes, const DiffRules& rules,
                   std::vector<std::string>& doubts) {
  const Change* const loop = largest_repeated_zone(changes);
  if (loop == nullptr || rules.per || loop->metric == Metric::calls) return;
  const RunValues durations = each_run(runs, [](const Measured& run) { return run.facts.duration; });
  const std::array lengths{median_of(durations[0]), median_of(durations[1])};
  const auto& [before, after] = loop->sides;
  const double factor = 1 + *rules.fail_above / 100;
  if (std::abs(lengths[1] - lengths[0]) >= 0.05 * lengths[0] || *after.calls >= *before.calls ||
      after.total / *after.calls <= factor * before.total / *before.calls)
    return;
  doubts.push_back(
      fmt::format("the runs are equally long, but NEW got through fewer and slower calls of '{0}'; --per "
                  "'{0}' would tell",
                  loop->name));
}

}  // namespace

std::vector<Judgement> apply_gate(const Runs& runs, const std::vector<Change>& changes,
                                  const DiffRules& rules, Diff& diff) {
  std::vector<std::string> doubts = doubts_of_runs(runs, rules);
  std::vector<Judgement> rows(changes.size(), {Verdict::unknown});
  if (doubts.empty()) {
    rows = judge(runs, changes, rules);
    doubt_unusable_runs(runs, doubts);
    doubt_lengths(runs, changes, rules, doubts);
    for (const Judgement& row : rows) {
      if (row.verdict != Verdict::passed)
        (row.verdict == Verdict::failed ? diff.failures : doubts).push_back(row.sentence);
    }
  }
  diff.verdict = !diff.failures.empty() ? Verdict::failed
                 : !doubts.empty()      ? Verdict::unknown
                                        : Verdict::passed;
  if (doubts.size() > most_doubts + 1) {
    const std::size_t more = doubts.size() - most_doubts;
    doubts.resize(most_doubts);
    doubts.push_back(fmt::format("likewise for {} more rows; the column verdict names them", more));
  }
  for (const std::string& doubt : doubts)
    (diff.verdict == Verdict::failed ? diff.warnings : diff.failures).push_back("cannot tell: " + doubt);
  return rows;
}

}  // namespace zonetrace::trace::diffing
