#include <filesystem>

#include "cli/profile_input.hpp"
#include "runtime/profile/folded.hpp"
#include "trace/export/flame_graphs.hpp"

namespace zonetrace::cli {
namespace {

class ConvertCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    std::vector<std::string> names;
    for (const Target& target : targets()) names.emplace_back(target.name);
    arguments.push_back(
        {"FILE", &path_, "A saved profile, folded stacks or a trace; - for standard input", "", true});
    arguments.push_back(
        {"--format", &format_, "What to write (default: by the ending of -o)", "F", false, names});
    arguments.push_back({"-o,--output", &output_.path, "Write to this file, whole or not at all", "FILE"});
    arguments.push_back({"--unit",
                         &unit_,
                         "Of time in folded stacks (default: ms, or us from a trace)",
                         "U",
                         false,
                         {"ms", "us", "ns"}});
    arguments.push_back({"--title", &title_, "Of the flame graph (default: the file's name)", "TEXT"});
    input_.declare(arguments);
  }

  Result<Exit> run() override {
    for (const Target& target : targets()) {
      if (format_ ? *format_ == target.name : output_.path.value_or("").ends_with(target.ending))
        return (this->*target.write)();
    }
    return Error{"say what to write with --format; see 'zonetrace convert --help'", ErrorKind::bad_argument};
  }

 private:
  struct Target {
    std::string_view name;
    std::string_view ending;
    Result<Exit> (ConvertCommand::*write)() const;
  };

  static std::vector<Target> targets() {
    return {{"folded", ".folded", &ConvertCommand::write_folded},
            {"speedscope", ".speedscope.json", &ConvertCommand::write_speedscope},
            {"svg", ".svg", &ConvertCommand::write_svg},
            {"profile", ".profile.json", &ConvertCommand::write_profile}};
  }

  /// For the formats that are made from a profile. `make` gets it, its merged tree and the metric.
  template <class Make>
  Result<Exit> write_from_profile(Make make) const {
    const auto profile = input_.load(path_, output_);
    if (!profile) return profile.error();
    print_remarks(*profile);
    profiles::CallTree tree = profile->data.merged();
    if (tree.path_count() == 0) return Error{"there are no zones to convert"};
    const auto metric = trace::choose_metric(tree, input_.metric());
    if (!metric) return metric.error();
    return output_.write(
        [&](const TextSink& sink) { return sink(make(*profile, std::move(tree), *metric)); });
  }

  Result<Exit> write_folded() const {
    return write_from_profile([&](const trace::LoadedProfile& profile, const profiles::CallTree& tree,
                                  trace::Metric metric) {
      // Unless told otherwise, a saved profile gives what Profile::folded() does.
      if (!input_.metric() && !unit_ && trace::has_metric(tree, trace::Metric::samples))
        metric = trace::Metric::samples;
      const std::string unit = unit_.value_or(profile.source == trace::ProfileSource::trace ? "us" : "ms");
      const Weight time = unit == "ms"   ? Weight::milliseconds
                          : unit == "us" ? Weight::microseconds
                                         : Weight::nanoseconds;
      return profiles::folded_text(tree, metric == trace::Metric::time      ? time
                                         : metric == trace::Metric::samples ? Weight::samples
                                                                            : Weight::calls);
    });
  }

  Result<Exit> write_speedscope() const {
    return write_from_profile([&](const auto& profile, const auto& /*tree*/, trace::Metric metric) {
      return trace::speedscope_json(profile.data, metric, title());
    });
  }

  Result<Exit> write_svg() const {
    return write_from_profile([&](const auto& /*profile*/, profiles::CallTree tree, trace::Metric metric) {
      return trace::flame_graph_svg(trace::weigh(std::move(tree), metric), title());
    });
  }

  Result<Exit> write_profile() const {
    return write_from_profile([](const auto& profile, const auto& /*tree*/, trace::Metric /*metric*/) {
      return Profile(profile.data).json();
    });
  }

  std::string title() const {
    return title_.value_or(path_ == "-" ? "Flame graph" : std::filesystem::path(path_).filename().string());
  }

  std::string path_;
  std::optional<std::string> format_;
  std::optional<std::string> unit_;
  std::optional<std::string> title_;
  ProfileInput input_;
  Output output_;
};

const Registration<ConvertCommand> convert_command(
    {"convert",
     42,
     "A flame graph as SVG, or the formats of other tools",
     {"convert run.json --format svg -o run.svg", "convert trace.html --by-thread -o trace.speedscope.json",
      "convert run.json --format folded --unit us"}});

}  // namespace
}  // namespace zonetrace::cli
