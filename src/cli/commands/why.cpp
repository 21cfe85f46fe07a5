#include "cli/input/trace_command.hpp"
#include "trace/model/words.hpp"
#include "zonetrace/reports.hpp"

namespace zonetrace::cli {
namespace {

class WhyCommand final : public TraceCommand {
  void declare_own(Arguments& arguments) override {
    arguments.push_back({"--slice", &slices_, "Explain the slice with this id", "ID"});
    arguments.push_back({"--chain", &chain_, "Print the chain of wakers as rows"});
    arguments.push_back(
        {"--typical", &typical_, "Print how each slice differs from the typical one of its name"});
  }

  Result<Exit> answer(const Trace& trace, const Filter& filter) override {
    if (chain_ && typical_) return Error{"give --chain or --typical, not both", ErrorKind::bad_argument};
    WhyRequest request{filter};
    for (const std::string& typed : slices_) {
      const auto id = trace::to_integer<std::uint64_t>(typed);
      if (!id)
        return Error{"--slice '" + typed + "' is not an id; --name takes a name", ErrorKind::bad_argument};
      request.slices.push_back(*id);
    }
    if (chain_)
      return print(trace.why_chain(request),
                   {"slice_id", "step", "tid", "thread_name", "cause", "dur", "unsure", "detail"});
    if (typical_) return print(trace.why_typical(request));
    if (!wants_page()) return print(trace.why(request));

    constexpr std::size_t slices_on_a_page = 6;
    const auto explanation =
        trace.explain(request, output().limit.value_or(std::max(slices_on_a_page, slices_.size())));
    if (!explanation) return explanation.error();
    return print_page(to_string(*explanation, output().write_options(), output().wide),
                      explanation->subjects);
  }

  std::vector<std::string> slices_;
  bool chain_ = false;
  bool typical_ = false;
};

const Registration<WhyCommand> why_command(
    {"why",
     30,
     "Why a slice, or a stretch of a thread, took so long",
     {"why trace.html", "why trace.html --name inflate", "why trace.html --slice 5120 --chain",
      "why trace.html --thread RenderThread --from +2.1s --to +2.2s"}});

}  // namespace
}  // namespace zonetrace::cli
