#include "cli/shell/output.hpp"
#include "runtime/tuner/explain.hpp"
#include "trace/report/tuner_table.hpp"

namespace zonetrace::cli {
namespace {

class TunerCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.push_back({"FILE", &path_, "What a tuner's save() wrote; - for standard input", "", true});
    output_.declare(arguments);
    output_.declare_row_flags(arguments);
  }

  Result<Exit> run() override {
    if (auto spared = output_.spare(path_); !spared) return spared.error();
    const auto states = trace::read_tuners(path_);
    if (!states) return states.error();
    if (states->empty()) print_message("note", "the file holds no tuner");
    if (output_.write_options().format != Format::table || output_.wide || output_.columns || output_.limit) {
      return output_.print(trace::tuner_table(*states));
    }
    std::string page;
    for (const tuning::State& state : *states) page.append(page.empty() ? "" : "\n\n").append(explain(state));
    return output_.write_text(page);
  }

 private:
  std::string path_;
  Output output_;
};

const Registration<TunerCommand> tuner_command(
    {"tuner",
     90,
     "What a saved tuner chose, on what evidence, and what that gained",
     {"tuner tuning.json", "tuner tuning.json --format csv"}});

}  // namespace
}  // namespace zonetrace::cli
