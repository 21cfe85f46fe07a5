#include "trace/analysis/why/diagnosis/diagnostician.hpp"

#include <fmt/core.h>

#include <cmath>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/why/diagnosis/breakdown.hpp"

namespace zonetrace::trace {
namespace {

using BreakdownEntry = std::pair<const Breakdown::Key, Breakdown::Entry>;

std::string rounded_duration(double dur) { return text::format_duration(std::llround(dur)); }

bool is_slower(double dur, const Baseline& typical) { return dur > 1.2 * typical.dur; }

/// The time that one diagnosis added, and the entry that added most of it.
struct Excess {
  Diagnosis diagnosis;
  double cost = 0;
  const BreakdownEntry* largest = nullptr;
  double largest_cost = 0;

  void offer(const BreakdownEntry& entry, double its_cost) {
    if (largest == nullptr || its_cost > largest_cost)
      std::tie(largest, largest_cost) = std::pair(&entry, its_cost);
  }
};

/// One instance against the typical one, or against nothing.
class InstanceComparison {
 public:
  InstanceComparison(Diagnostician::Tools& tools, const Work& work, const Baseline* typical,
                     std::optional<std::int64_t> budget)
      : tools_(tools), own_(tools.break_down(work)), typical_(typical), budget_(budget) {
    if (typical_ == nullptr || budget_ || is_slower(own_.dur, *typical_)) compare();
    if (!excesses_.empty()) return;
    // What is no slower than usual is explained as a whole.
    is_usual_ = true;
    typical_ = nullptr;
    budget_.reset();
    compare();
  }

  /// Costliest first.
  const std::vector<Excess>& excesses() const { return excesses_; }

  /// The part of the trace that is missing could have made another diagnosis the first.
  bool is_in_doubt() const {
    double runner_up = 0;
    for (std::size_t i = 1; i < excesses_.size() && runner_up == 0; ++i) {
      if (excesses_[i].diagnosis != Diagnosis::unknown) runner_up = excesses_[i].cost;
    }
    return own_.doubt > 0 && excesses_.front().cost <= runner_up + own_.doubt;
  }

  Verdict verdict_of(const Excess& excess) const {
    const auto& [key, entry] = *excess.largest;
    const std::string what =
        key.diagnosis == Diagnosis::own_work ? describe_running(excess) : describe_wait(excess);
    return {excess.diagnosis,
            std::llround(excess.cost),
            describe_thread(model(), entry.utid) + " " + what,
            entry.utid,
            entry.slice,
            entry.longest,
            key.other};
  }

 private:
  const Model& model() const { return tools_.explainer.model(); }

  /// Who it was does not matter: a server has many threads, and anyone may hold the CPU.
  double usual_dur(Breakdown::Key key) const {
    if (typical_ == nullptr) return 0;
    double sum = 0;
    key.other = 0;
    for (auto at = typical_->entries.lower_bound(key);
         at != typical_->entries.end() && is_alike(at->first, key); ++at)
      sum += at->second.dur;
    return sum;
  }

  static bool is_alike(const Breakdown::Key& a, const Breakdown::Key& b) {
    return a.diagnosis == b.diagnosis && a.role == b.role && a.base_name == b.base_name;
  }

  Running usual_running(Utid role) const {
    if (typical_ != nullptr) {
      const auto found = typical_->running.find(role);
      return found == typical_->running.end() ? Running() : found->second;
    }
    if (is_usual_) return own_.running.at(role);
    // Work that leaves a quarter of its budget is taken to be healthy.
    double all = 0;
    for (const auto& [any, running] : own_.running) all += running.dur;
    const Running& own = own_.running.at(role);
    return CoreSpeeds::at_full_speed(
        own, budget_ ? 0.75 * static_cast<double>(*budget_) * own.dur / all : own.dur);
  }

  void compare() {
    std::map<Diagnosis, Excess> sums;
    const auto sum_for = [&](Diagnosis diagnosis) -> Excess& {
      return sums.try_emplace(diagnosis, Excess{diagnosis}).first->second;
    };
    std::map<Utid, Excess> places_run;
    for (auto at = own_.entries.begin(); at != own_.entries.end();) {
      const BreakdownEntry* largest = &*at;
      double extra = -usual_dur(at->first);
      for (; at != own_.entries.end() && is_alike(at->first, largest->first); ++at) {
        extra += at->second.dur;
        if (at->second.dur > largest->second.dur) largest = &*at;
      }
      if (largest->first.diagnosis == Diagnosis::own_work) {
        places_run[largest->first.role].offer(*largest, extra);
      } else if (extra > 0) {
        sum_for(largest->first.diagnosis).cost += extra;
        sum_for(largest->first.diagnosis).offer(*largest, extra);
      }
    }
    for (const auto& [role, running] : own_.running) {
      const Running usual = usual_running(role);
      std::vector<RunningExcess> parts =
          tools_.speeds.excess(running, usual, static_cast<double>(budget_.value_or(0)) / 2);
      if (typical_ == nullptr && !budget_) parts.push_back({Diagnosis::own_work, usual.dur});
      for (const auto& [diagnosis, dur] : parts) {
        sum_for(diagnosis).cost += dur;
        sum_for(diagnosis).offer(*places_run[role].largest, dur);
      }
    }
    for (const auto& [diagnosis, sum] : sums) {
      if (sum.cost >= 0.5) excesses_.push_back(sum);
    }
    std::ranges::stable_sort(excesses_, std::greater(), &Excess::cost);
  }

  Evidence evidence_of(const BreakdownEntry& of, std::string time) const {
    const Breakdown::Entry& entry = of.second;
    Evidence evidence{clue_for(model(), entry.utid, tools_.explainer.reason(entry.reason), entry.slice,
                               entry.longest.length()),
                      std::move(time)};
    if (of.first.diagnosis != Diagnosis::binder) return evidence;
    if (!tools_.calls) tools_.calls.emplace(model());
    if (const BinderCall* call = tools_.calls->call_at(entry.utid, entry.longest.from))
      evidence.call_name = tools_.calls->name_of(*call);
    return evidence;
  }

  std::string describe_running(const Excess& excess) const {
    const auto& [key, entry] = *excess.largest;
    std::string words = "ran for " + tools_.speeds.describe(own_.running.at(key.role));
    if (const Running usual = typical_ == nullptr ? Running() : usual_running(key.role); usual.dur > 0)
      words += ", against the usual " + tools_.speeds.describe(usual);
    if (excess.diagnosis == Diagnosis::unknown)
      return words + "; those were other cores, and the trace does not say which are little";
    if (excess.diagnosis == Diagnosis::throttled) return words + tools_.speeds.describe_cap(entry.longest);
    if (excess.diagnosis != Diagnosis::own_work) {
      const auto end = tools_.speeds.boost_end_before(entry.longest.from);
      return end ? fmt::format("{}; a boost had ended at {}", words, text::format_timestamp(*end)) : words;
    }
    const std::string place = evidence_of(*excess.largest, {}).place();
    if (place.empty()) return words;
    return fmt::format("{}; {} {}{}", words, rounded_duration(entry.dur - usual_dur(key)),
                       typical_ == nullptr ? "of that was" : "of the extra time was", place);
  }

  std::string describe_wait(const Excess& excess) const {
    const auto& [key, entry] = *excess.largest;
    double all = 0;
    for (const auto& [other_key, other] : own_.entries) {
      if (other_key.diagnosis == key.diagnosis) all += other.dur;
    }
    // Who held a CPU changes all the time, so there the sum tells more.
    const double told = key.diagnosis == Diagnosis::cpu_contention ? all : entry.dur;
    const Evidence evidence = evidence_of(*excess.largest, rounded_duration(told));
    std::string words = rule_for(key.diagnosis).describe(evidence);
    if (all > 1.25 * told) words += fmt::format(", and lost {} that way in all", rounded_duration(all));
    if (key.diagnosis == Diagnosis::gpu)
      words += tools_.gpu().evidence(entry.longest, model().process_of(entry.utid));
    if (key.diagnosis == Diagnosis::memory_pressure) {
      if (!tools_.memory) tools_.memory.emplace(model());
      if (const std::string left = tools_.memory->describe_available(entry.longest); !left.empty())
        words += "; " + left;
    }
    return evidence.clue.reason.is_asleep() && key.other != none
               ? words + what_held_up(key.diagnosis, entry, key.other)
               : words;
  }

  /// "; that thread ran for 9 ms in decode".
  std::string what_held_up(Diagnosis diagnosis, const Breakdown::Entry& wait, Utid other) const {
    if (diagnosis != Diagnosis::lock && diagnosis != Diagnosis::binder &&
        diagnosis != Diagnosis::other_thread)
      return "";
    const Work work{{{none, other, wait.longest}}};
    const Breakdown meanwhile = tools_.break_down(work);
    if (meanwhile.entries.empty()) return "";
    std::map<Diagnosis, double> sums;
    for (const auto& [key, entry] : meanwhile.entries) sums[key.diagnosis] += entry.dur;
    const BreakdownEntry& most =
        *std::ranges::max_element(meanwhile.entries, {}, [&](const BreakdownEntry& entry) {
          return std::pair(sums[entry.first.diagnosis], entry.second.dur);
        });
    const Diagnosis its = most.first.diagnosis;
    if (its == Diagnosis::unknown || most.second.utid != other) return "";
    const Evidence evidence = evidence_of(most, rounded_duration(sums[its]));
    if (its != Diagnosis::own_work) return "; that thread " + rule_for(its).describe(evidence);
    return "; that thread ran for " + tools_.speeds.describe(meanwhile.running.at(none)) + evidence.place();
  }

  Diagnostician::Tools& tools_;
  const Breakdown own_;
  const Baseline* typical_;
  std::optional<std::int64_t> budget_;
  bool is_usual_ = false;
  std::vector<Excess> excesses_;
};

std::int64_t length_of(const Work& work) {
  std::int64_t length = 0;
  for (const Subject& part : work.parts) length += part.span.length();
  return length;
}

}  // namespace

Subject stretch_that_shows(const Verdict& verdict, const Work& work) {
  const bool takes_part = std::ranges::count(work.parts, verdict.utid, &Subject::utid) > 0;
  Interval span = verdict.worst;
  for (const Subject& part : work.parts) {
    if (part.utid == verdict.utid || !takes_part)
      span = {std::min(span.from, part.span.from), std::max(span.to, part.span.to)};
  }
  return {none, verdict.utid, span};
}

Diagnostician::Tools& Diagnostician::tools() {
  if (!tools_) tools_ = std::make_shared<Tools>(explainer_);
  return *tools_;
}

const GpuActivity& Diagnostician::gpu() { return tools().gpu(); }

Typical Diagnostician::typical_of(std::span<const Work> instances) {
  std::vector<std::pair<std::int64_t, const Work*>> sorted;
  sorted.reserve(instances.size());
  for (const Work& work : instances) sorted.emplace_back(length_of(work), &work);
  std::ranges::sort(sorted);
  std::vector<Work> sample;
  for (const std::size_t rank : typical_ranks(sorted.size())) sample.push_back(*sorted[rank].second);
  return mean_of(sample);
}

Typical Diagnostician::mean_of(std::span<const Work> sample) {
  std::vector<Breakdown> known;
  for (const Work& work : sample) {
    Breakdown one = tools().break_down(work);
    // A trace without scheduler events has nothing else.
    if (one.doubt <= one.dur / 10 || model().states.ts.empty()) known.push_back(std::move(one));
  }
  if (known.empty()) return nullptr;
  const auto mean = std::make_shared<Baseline>();
  for (const Breakdown& one : known) mean->add(one, 1 / static_cast<double>(known.size()));
  return mean;
}

std::vector<std::size_t> typical_ranks(std::size_t instances) {
  constexpr std::size_t most = 9;
  std::vector<std::size_t> ranks;
  if (instances < 2) return ranks;
  const std::size_t first = (instances + 1) / 4;
  const std::size_t among = std::max<std::size_t>(instances / 2, 1);
  for (std::size_t i = 0; i < std::min(among, most); ++i)
    ranks.push_back(first + i * among / std::min(among, most));
  return ranks;
}

std::vector<Verdict> Diagnostician::verdicts(const Work& work, const Typical& typical,
                                             std::optional<std::int64_t> budget) {
  const InstanceComparison comparison(tools(), work, typical.get(), budget);
  std::vector<Verdict> all;
  for (const Excess& excess : comparison.excesses()) all.push_back(comparison.verdict_of(excess));
  return all;
}

Verdict Diagnostician::verdict(const Work& work, const Typical& typical, std::optional<std::int64_t> budget) {
  const InstanceComparison comparison(tools(), work, typical.get(), budget);
  const std::vector<Excess>& all = comparison.excesses();
  if (all.empty()) return {.evidence = "the trace shows none of its time on a thread"};
  const auto doubt = std::ranges::find(all, Diagnosis::unknown, &Excess::diagnosis);
  return comparison.verdict_of(doubt != all.end() && comparison.is_in_doubt() ? *doubt : all.front());
}

void Diagnostician::of_shares(const Subject& subject, std::span<const Share> shares, const Typical& typical,
                              std::vector<Diagnosis>& out) {
  for (const Share& share : shares) {
    const bool is_interrupt = subject.utid == none && explainer_.reason(share.reason).cause == Cause::running;
    out.push_back(is_interrupt ? Diagnosis::own_work
                               : tools().classify(subject.utid, share.reason, share.slice, share.dur));
  }
  const auto length = static_cast<double>(subject.span.length());
  if (subject.utid == none || length == 0 || (typical && !is_slower(length, *typical))) return;

  const std::span<Diagnosis> all = std::span(out).last(shares.size());
  const auto running_in = [&](const Share& share) {
    Running part;
    part.add(tools().speeds.measure(explainer_.reason(share.reason).cpu, share.mean_khz, subject.span),
             static_cast<double>(share.dur) / length);
    return part;
  };
  Running own;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i] == Diagnosis::own_work) own.add(running_in(shares[i]));
  }
  if (typical && !typical->running.contains(none)) return;
  const Running usual = typical ? typical->running.at(none) : CoreSpeeds::at_full_speed(own, own.dur);
  const std::vector<RunningExcess> parts = tools().speeds.excess(own, usual);
  if (parts.empty() || (!typical && parts.front().dur < usual.dur)) return;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i] == Diagnosis::own_work &&
        CoreSpeeds::shows(parts.front().diagnosis, running_in(shares[i]), usual))
      all[i] = parts.front().diagnosis;
  }
}

}  // namespace zonetrace::trace
