#include <algorithm>
#include <numeric>

#include "trace/analysis/android/subject_verdicts.hpp"
#include "trace/analysis/choose_subjects.hpp"
#include "trace/analysis/why/why.hpp"
#include "trace/export/view/contents.hpp"

namespace zonetrace::trace::page {
namespace {

/// Slices that never end, as when a program forgets its ends, would cost the square of the trace's length.
/// So the costliest are left out once all together pass a multiple of the trace's size.
std::vector<bool> affordable(Explainer& explainer, const std::vector<Subject>& slices) {
  const Model& m = explainer.model();
  const std::size_t budget = 500'000 + 12 * (m.slices.ts.size() + m.states.ts.size());
  std::vector<std::size_t> costs;
  costs.reserve(slices.size());
  for (const Subject& subject : slices)
    costs.push_back(subject.utid == none ? 0 : explainer.count_parts(subject.utid, subject.span));
  std::vector<bool> wanted(slices.size(), true);
  std::size_t total = std::accumulate(costs.begin(), costs.end(), std::size_t{0});
  if (total <= budget) return wanted;
  std::vector<RowId> order(slices.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](RowId a, RowId b) { return costs[a] > costs[b]; });
  for (auto slice = order.begin(); total > budget; total -= costs[*slice++]) wanted[*slice] = false;
  return wanted;
}

/// The unbroken run of `spans` that holds this time.
Interval run_around(const std::vector<Interval>& spans, Timestamp time) {
  Interval run = spans.front();
  for (const Interval span : spans) {
    if (span.from == run.to) {
      run.to = span.to;
    } else if (span.from <= time) {
      run = span;
    }
  }
  return run;
}

class ExplanationWriter {
 public:
  explicit ExplanationWriter(Explainer& explainer) : explainer_(explainer), diagnoses_(explainer) {}

  void add(const Subject& subject, bool wanted) {
    const std::span<const Share> shares = wanted ? explainer_.explain(subject) : std::span<const Share>();
    share_counts_.push_back(std::ssize(shares));
    bool waited = false;
    for (const Share& share : shares) {
      const Reason& reason = explainer_.reason(share.reason);
      share_.cause.push_back(phrases_.intern(name_of(reason.cause)));
      share_.detail.push_back(phrases_.intern(explainer_.detail(share, subject.slice, scratch_)));
      share_.dur.push_back(share.dur);
      share_.other.push_back(
          static_cast<std::int32_t>(reason.awaited() != none ? reason.awaited() : reason.other));
      waited = waited || reason.awaited() != none;
    }
    const std::vector<ChainStep> chain = waited ? chain_of(explainer_, subject) : std::vector<ChainStep>();
    // A chain of one step says no more than the shares do.
    step_counts_.push_back(chain.size() > 1 ? std::ssize(chain) : 0);
    if (chain.size() > 1) add_chain(subject, chain);
    if (wanted && subject.slice != none && subject.span.length() >= shortest_diagnosed) add_verdict(subject);
  }

  void write(Page& page) const {
    std::string bytes;
    for (StringId id = 0; id < phrases_.size(); ++id) append_text(bytes, phrases_[id]);
    page.add_texts("phrase.text", phrases_.size(), std::move(bytes));
    page.add_numbers("subject.shares", share_counts_);
    page.add_numbers("subject.steps", step_counts_);
    page.add_numbers("share.cause", share_.cause);
    page.add_numbers("share.detail", share_.detail);
    page.add_numbers("share.dur", share_.dur);
    page.add_numbers("share.other", share_.other);
    page.add_numbers("step.utid", step_.utid);
    page.add_numbers("step.cause", step_.cause);
    page.add_numbers("step.detail", step_.detail);
    page.add_numbers("step.dur", step_.dur);
    page.add_numbers("step.from", step_.from, Coding::delta);
    page.add_numbers("step.length", step_.length);
    page.add_numbers("step.link", step_.link);
    page.add_numbers("step.unsure", step_.unsure);
    page.add_numbers("verdict.subject", verdict_.subject, Coding::delta);
    page.add_numbers("verdict.diagnosis", verdict_.diagnosis);
    page.add_numbers("verdict.detail", verdict_.detail);
    page.add_numbers("verdict.advice", verdict_.advice);
  }

 private:
  using Numbers = std::vector<std::int64_t>;

  /// Most slices are shorter, and the evidence of each would be a sentence of its own in the page.
  static constexpr std::int64_t shortest_diagnosed = 1'000'000;

  void add_verdict(const Subject& subject) {
    const Verdict verdict = verdicts_.verdict(subject);
    verdict_.subject.push_back(subject.slice);
    verdict_.diagnosis.push_back(phrases_.intern(name_of(verdict.diagnosis)));
    verdict_.detail.push_back(phrases_.intern(verdict.evidence));
    verdict_.advice.push_back(phrases_.intern(verdicts_.advice(subject, verdict)));
  }

  /// A step may be many waits. The page draws one of each: those around the last step's longest piece.
  void add_chain(const Subject& subject, const std::vector<ChainStep>& chain) {
    const Timestamp time = std::ranges::max(chain.back().spans, {}, &Interval::length).from;
    for (const ChainStep& step : chain) {
      const Reason& reason = explainer_.reason(step.largest.reason);
      const Interval drawn = run_around(step.spans, time);
      step_.utid.push_back(step.utid);
      step_.cause.push_back(phrases_.intern(name_of(reason.cause)));
      step_.detail.push_back(phrases_.intern(explainer_.detail(step.largest, subject.slice, scratch_)));
      step_.dur.push_back(step.dur);
      step_.from.push_back(drawn.from - explainer_.model().first_ts());
      step_.length.push_back(drawn.length());
      step_.link.push_back(phrases_.intern(name_of(reason.link)));
      step_.unsure.push_back(step.unsure ? 1 : 0);
    }
  }

  Explainer& explainer_;
  SliceDiagnoses diagnoses_;
  SubjectVerdicts verdicts_{diagnoses_};
  StringPool phrases_;
  Numbers share_counts_, step_counts_;
  struct {
    Numbers cause, detail, dur, other;
  } share_;
  struct {
    Numbers utid, cause, detail, dur, from, length, link, unsure;
  } step_;
  struct {
    Numbers subject, diagnosis, detail, advice;
  } verdict_;
  std::string scratch_;
};

}  // namespace

void add_explanations(Page& page, Explainer& explainer, const std::vector<Subject>& favoured,
                      const std::vector<Subject>& stretches) {
  std::vector<Subject> slices(explainer.model().slices.ts.size());
  for (const Subject& subject : all_subjects(explainer.model(), {}).list) slices[subject.slice] = subject;
  std::vector<bool> wanted = affordable(explainer, slices);
  for (const Subject& subject : favoured) wanted[subject.slice] = true;

  ExplanationWriter writer(explainer);
  for (const Subject& subject : slices) writer.add(subject, wanted[subject.slice]);
  for (const Subject& subject : stretches) writer.add(subject, true);
  writer.write(page);
}

}  // namespace zonetrace::trace::page
