#include "cli/input/trace_question.hpp"
#include "trace/model/words.hpp"
#include "zonetrace/reports.hpp"

namespace zonetrace::cli {
namespace {

Result<Exit> run_why(Arguments& arguments) {
  std::vector<std::string> slices;
  bool chain = false, typical = false;
  arguments.add("--slice", &slices, "Explain the slice with this id", "ID");
  arguments.add("--chain", &chain, "Print the chain of wakers as rows");
  arguments.add("--typical", &typical, "Print how each slice differs from the typical one of its name");
  const TraceQuestion asked(arguments);
  const Output& output = asked.output;

  if (chain && typical) return misuse("give --chain or --typical, not both");
  WhyRequest request{asked.filter};
  for (const std::string& typed : slices) {
    const auto id = trace::to_integer<std::uint64_t>(typed);
    if (!id) return misuse("--slice '" + typed + "' is not an id; --name takes a name");
    request.slices.push_back(*id);
  }
  if (chain)
    return output.print(checked(asked.trace.why_chain(request)),
                        {"slice_id", "step", "tid", "thread_name", "cause", "dur", "unsure", "detail"});
  if (typical) return output.print(checked(asked.trace.why_typical(request)));
  if (!output.wants_page()) return output.print(checked(asked.trace.why(request)));

  constexpr std::size_t slices_on_a_page = 6;
  const auto explanation =
      checked(asked.trace.explain(request, output.limit.value_or(std::max(slices_on_a_page, slices.size()))));
  return output.write_text(checked(to_string(explanation, output.write_options(), output.wide)),
                           explanation.causes.notes());
}

const Registration why_command({"why",
                                30,
                                run_why,
                                "Why a slice, or a stretch of a thread, took so long",
                                {"why trace.html", "why trace.html --name inflate",
                                 "why trace.html --slice 5120 --chain",
                                 "why trace.html --thread RenderThread --from +2.1s --to +2.2s"}});

}  // namespace
}  // namespace zonetrace::cli
