#include <fmt/format.h>

#include "cli/profile_input.hpp"
#include "trace/analysis/profile_diff.hpp"

namespace zonetrace::cli {
namespace {

class DiffCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.push_back(
        {"OLD", &old_path_, "A saved profile, folded stacks or a trace; - for standard input", "", true});
    arguments.push_back({"NEW", &new_path_, "The same, after the change", "", true});
    arguments.push_back({"--fail-above", &fail_above_,
                         "Exit with status 3 if a zone's total, or the whole, grew by more", "PERCENT"});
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
    output_.declare(arguments);
    output_.declare_row_flags(arguments);
  }

  Result<Exit> run() override {
    const auto options = diff_options();
    if (!options) return options.error();
    if (old_path_ == "-" && new_path_ == "-") {
      return Error{"only one of OLD and NEW can be standard input", ErrorKind::bad_argument};
    }
    const auto before = input_.load(old_path_, output_);
    if (!before) return before.error();
    const auto after = input_.load(new_path_, output_);
    if (!after) return after.error();

    const auto diff = trace::diff_profiles(before->data, after->data, *options);
    auto printed = diff ? output_.print(diff->table, diff->main_columns) : diff.error();
    print_remarks(*before, old_path_);
    print_remarks(*after, new_path_);
    if (!printed || diff->failures.empty()) return printed;
    for (const std::string& failure : diff->failures)
      print_message(fmt::format("above {}%", *options->fail_above), failure);
    return Exit::threshold_passed;
  }

 private:
  Result<trace::DiffOptions> diff_options() const {
    const auto min_share = parse_percentage("--min-share", min_share_);
    if (!min_share) return min_share.error();
    trace::DiffOptions options{.metric = input_.metric(),
                               .flat = view_ == "flat",
                               .per = per_,
                               .min_share = *min_share,
                               .only_changes = output_.write_options().format == Format::table};
    if (fail_above_) {
      const auto threshold = parse_percentage("--fail-above", *fail_above_);
      if (!threshold) return threshold.error();
      options.fail_above = *threshold;
    }
    return options;
  }

  std::string old_path_;
  std::string new_path_;
  std::optional<std::string> fail_above_;
  std::string min_share_ = "1";
  std::optional<std::string> per_;
  std::string view_;
  ProfileInput input_;
  Output output_;
};

const Registration<DiffCommand> diff_command({"diff",
                                              41,
                                              "What got slower or faster between two profiles or traces",
                                              {"diff old.json new.json",
                                               "diff old.json new.json --per frame --fail-above 10%",
                                               "diff old.html new.html --thread RenderThread --view flat"}});

}  // namespace
}  // namespace zonetrace::cli
