#include <fmt/format.h>

#include <algorithm>

#include "cli/input/profile_input.hpp"
#include "cli/output/progress_bar.hpp"
#include "cli/shell/terminal.hpp"
#include "trace/analysis/diff/diff.hpp"
#include "trace/api/zones_of_run.hpp"
#include "zonetrace/batch.hpp"
#include "zonetrace/view.hpp"

namespace zonetrace::cli {
namespace {

class DiffCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.push_back(
        {"OLD", &pair_[0],
         "A saved profile, folded stacks or a trace, or a folder of them; - for standard input"});
    arguments.push_back({"NEW", &pair_[1], "The same, after the change"});
    arguments.push_back(
        {"--old", &sides_[0], "Instead, several runs, so that noise can be told from change", "FILE..."});
    arguments.push_back({"--new", &sides_[1], "The same, after the change", "FILE..."});
    arguments.push_back({"--keep-lossy", &keep_lossy_, "Also judge runs that lost events, by what is left"});
    arguments.push_back(
        {"--fail-above", &fail_above_,
         "Exit with status 3 if the whole, a zone, a start or a frame time grew by more; 5 if it cannot tell",
         "PERCENT"});
    arguments.push_back({"--min-share", &min_share_,
                         "A zone below this share of the whole cannot fail (default: 1%)", "PERCENT"});
    arguments.push_back(
        {"--per", &per_, "Divide each side by its calls of this zone, such as a frame", "NAME"});
    arguments.push_back({"--view",
                         &view_,
                         "Compare paths (default), or names whoever called them",
                         "V",
                         false,
                         {"top-down", "flat"}});
    input_.declare(arguments);
    output_.declare(arguments, {"html"});
    output_.declare_row_flags(arguments);
  }

  Result<Exit> run() override {
    if (auto settled = settle_files(); !settled) return settled.error();
    const auto options = diff_options();
    if (!options) return options.error();
    const auto diff = compare(*options);
    if (!diff) return diff.error();

    const auto page = [&](const TextSink& sink) { return write_page(*diff, sink, {title()}); };
    auto printed = is_page() ? output_.write(page) : output_.print(diff->table, diff->main_columns);
    print_messages("warning", diff->warnings);
    if (!printed || diff->failures.empty()) return printed;
    if (diff->verdict == Verdict::unknown) {
      print_messages("gate", diff->failures);
      return Exit::cannot_tell;
    }
    print_messages(fmt::format("above {}%", *options->rules.fail_above), diff->failures);
    return Exit::threshold_passed;
  }

 private:
  bool is_page() const { return output_.format == "html"; }

  std::string title() const {
    const auto name = [](const std::vector<std::string>& files) {
      const std::string last_part = files.front().substr(files.front().rfind('/') + 1);
      return files.size() == 1 ? last_part : fmt::format("{} and {} more", last_part, files.size() - 1);
    };
    return name(sides_[0]) + " → " + name(sides_[1]);
  }

  /// Leaves the files in `sides_`.
  Result<void> settle_files() {
    const auto misuse = [](const char* message) { return Error{message, ErrorKind::bad_argument}; };
    sets_ = !sides_[0].empty() || !sides_[1].empty();
    if (sets_ ? pair_[0] || sides_[0].empty() || sides_[1].empty() : !pair_[1])
      return misuse("give OLD and NEW, or else --old FILE... and --new FILE...; see 'zonetrace diff --help'");
    std::ptrdiff_t from_stdin = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      if (pair_[side]) sides_[side] = {*pair_[side]};
      auto found = find_traces(sides_[side]);
      if (!found) return found.error();
      sets_ = sets_ || *found != sides_[side];
      sides_[side] = std::move(*found);
      from_stdin += std::count(sides_[side].begin(), sides_[side].end(), "-");
    }
    if (from_stdin > 1) return misuse("only one of OLD and NEW can be standard input");
    return {};
  }

  Result<trace::LoadedProfile> load(const std::string& path) const {
    const auto options = input_.zone_options(path, output_);
    return options ? trace::zones_of({path}, *options) : options.error();
  }

  Result<trace::Diff> compare(const trace::DiffOptions& options) const {
    trace::DiffBuilder builder(options);
    ProgressBar bar;
    std::size_t done = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      for (const std::string& path : sides_[side]) {
        const auto run = load(path);
        bar.wipe();
        const auto set_aside = builder.add(side, path, run);
        if (set_aside && *set_aside) {
          print_message("set aside", path + ": " + **set_aside);
        } else if (run) {
          const std::string prefix = path == "-" ? "" : path + ": ";
          // Each run of a set would say the same.
          if (!sets_) print_messages("note", run->notes, prefix);
          print_messages("warning", run->warnings, prefix);
        }
        if (!set_aside) return set_aside.error();
        if (sets_ && is_terminal(stderr)) bar.show_files(++done, sides_[0].size() + sides_[1].size());
      }
    }
    return builder.finish();
  }

  Result<trace::DiffOptions> diff_options() const {
    const auto min_share = parse_percentage("--min-share", min_share_);
    if (!min_share) return min_share.error();
    const auto zones = input_.zone_options();
    if (!zones) return zones.error();
    trace::DiffOptions options{.rules = {.per = per_, .min_share = *min_share, .keep_lossy = keep_lossy_},
                               .metric = zones->weight,
                               .flat = view_ == "flat" && !is_page(),
                               .sets = sets_,
                               .filter = zones->filter,
                               .only_changes = output_.format == "table"};
    if (fail_above_) {
      const auto threshold = parse_percentage("--fail-above", *fail_above_);
      if (!threshold) return threshold.error();
      options.rules.fail_above = *threshold;
    }
    return options;
  }

  std::array<std::optional<std::string>, 2> pair_;
  std::array<std::vector<std::string>, 2> sides_;
  bool sets_ = false;
  bool keep_lossy_ = false;
  std::optional<std::string> fail_above_;
  std::string min_share_ = "1";
  std::optional<std::string> per_;
  std::string view_;
  ProfileInput input_;
  Output output_;
};

const Registration<DiffCommand> diff_command(
    {"diff",
     41,
     "What got slower or faster between two runs, or two sets of runs",
     {"diff old.json new.json", "diff old.json new.json --per frame --fail-above 10%",
      "diff old.html new.html --thread RenderThread --view flat",
      "diff --old monday/ --new tuesday/ --process com.example.app --fail-above 5%"}});

}  // namespace
}  // namespace zonetrace::cli
