#include <fmt/format.h>

#include <algorithm>

#include "cli/input/profile_input.hpp"
#include "cli/output/progress_bar.hpp"
#include "trace/analysis/diff/diff.hpp"
#include "trace/api/zones_of_run.hpp"
#include "zonetrace/batch.hpp"
#include "zonetrace/view.hpp"

namespace zonetrace::cli {
namespace {

/// The files of the old runs, and of the new ones.
using Sides = std::array<std::vector<std::string>, 2>;

std::string name_of_side(const std::vector<std::string>& files) {
  const std::string last_part = files.front().substr(files.front().rfind('/') + 1);
  return files.size() == 1 ? last_part : fmt::format("{} and {} more", last_part, files.size() - 1);
}

/// Leaves the files in `sides`, and tells whether they are sets.
bool settle_sides(const std::array<std::optional<std::string>, 2>& pair, Sides& sides) {
  bool sets = !sides[0].empty() || !sides[1].empty();
  if (sets ? pair[0] || sides[0].empty() || sides[1].empty() : !pair[1])
    throw misuse("give OLD and NEW, or else --old FILE... and --new FILE...; see 'zonetrace diff --help'");
  std::ptrdiff_t from_stdin = 0;
  for (std::size_t side = 0; side < 2; ++side) {
    if (pair[side]) sides[side] = {*pair[side]};
    auto found = checked(find_traces(sides[side]));
    sets = sets || found != sides[side];
    sides[side] = std::move(found);
    from_stdin += std::count(sides[side].begin(), sides[side].end(), "-");
  }
  if (from_stdin > 1) throw misuse("only one of OLD and NEW can be standard input");
  return sets;
}

trace::Diff compare_files(const Sides& sides, const trace::DiffOptions& options, const ProfileInput& input,
                          const Output& output) {
  trace::DiffBuilder builder(options);
  ProgressBar bar;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const std::string& path : sides[side]) {
      const auto run = trace::zones_of({path}, input.zone_options(path, output));
      bar.wipe();
      const auto set_aside = builder.add(side, path, run);
      if (set_aside && *set_aside) {
        print_message("set aside", path + ": " + **set_aside);
      } else if (run) {
        const std::string prefix = path == "-" ? "" : path + ": ";
        // Each run of a set would say the same.
        if (!options.sets) print_messages("note", run->notes, prefix);
        print_messages("warning", run->warnings, prefix);
      }
      checked(set_aside);
      if (options.sets) bar.count_file(sides[0].size() + sides[1].size());
    }
  }
  return checked(builder.finish());
}

Result<Exit> run_diff(Arguments& arguments) {
  std::array<std::optional<std::string>, 2> pair;
  Sides sides;
  DiffRules rules;
  std::optional<std::string> fail_above;
  std::string min_share = "1", view;
  ProfileInput input;
  Output output;
  arguments.add("OLD", &pair[0],
                "A saved profile, folded stacks or a trace, or a folder of them; - for standard input");
  arguments.add("NEW", &pair[1], "The same, after the change");
  arguments.add("--old", &sides[0], "Instead, several runs, so that noise can be told from change",
                "FILE...");
  arguments.add("--new", &sides[1], "The same, after the change", "FILE...");
  arguments.add("--keep-lossy", &rules.keep_lossy, "Also judge runs that lost events, by what is left");
  arguments.add(
      "--fail-above", &fail_above,
      "Exit with status 3 if the whole, a zone, a start or a frame time grew by more; 5 if it cannot tell",
      "PERCENT");
  arguments.add("--min-share", &min_share, "A zone below this share of the whole cannot fail (default: 1%)",
                "PERCENT");
  arguments.add("--per", &rules.per, "Divide each side by its calls of this zone, such as a frame", "NAME");
  arguments.add("--view", &view, "Compare paths (default), or names whoever called them", "V",
                {"top-down", "flat"});
  input.declare(arguments);
  output.formats.emplace_back("html");
  output.declare(arguments);
  arguments.parse(output);

  const bool sets = settle_sides(pair, sides);
  rules.min_share = parse_percentage("--min-share", min_share);
  const Filter filter = input.filter();
  if (fail_above) rules.fail_above = parse_percentage("--fail-above", *fail_above);
  const bool is_page = output.format == "html";
  const trace::DiffOptions options{.rules = rules,
                                   .metric = input.weight(),
                                   .flat = view == "flat" && !is_page,
                                   .sets = sets,
                                   .filter = filter,
                                   .only_changes = output.format == "table"};
  const trace::Diff diff = compare_files(sides, options, input, output);

  const std::string title = name_of_side(sides[0]) + " → " + name_of_side(sides[1]);
  const auto page = [&](const TextSink& sink) { return write_page(diff, sink, {title}); };
  auto printed = is_page ? output.write(page) : output.print(diff.table, diff.main_columns);
  print_messages("warning", diff.warnings);
  if (!printed || diff.failures.empty()) return printed;
  if (diff.verdict == Verdict::unknown) {
    print_messages("gate", diff.failures);
    return Exit::cannot_tell;
  }
  print_messages(fmt::format("above {}%", *rules.fail_above), diff.failures);
  return Exit::threshold_passed;
}

const Registration diff_command(
    {"diff",
     41,
     run_diff,
     "What got slower or faster between two runs, or two sets of runs",
     {"diff old.json new.json", "diff old.json new.json --per frame --fail-above 10%",
      "diff old.html new.html --thread RenderThread --view flat",
      "diff --old monday/ --new tuesday/ --process com.example.app --fail-above 5%"}});

}  // namespace
}  // namespace zonetrace::cli
