#include "zonetrace/view.hpp"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cli/input/profile_input.hpp"
#include "cli/output/browser.hpp"

namespace zonetrace::cli {
namespace {

class ViewCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.push_back(
        {"FILE", &path_, "A trace, a saved profile or folded stacks; - for standard input", "", true});
    output_.declare_file(arguments, {"html"}, "Write the page to this file (default: open it in a browser)");
    arguments.push_back({"--title", &title_, "Of the page (default: the file's name)", "TEXT"});
    arguments.push_back({"--max-events", &max_events_, "Refuse a trace with more (default: 10000000)", "N"});
    arguments.push_back(
        {"--keep-names", &options_.keep_names, "With --process or --thread: keep the names of other apps"});
    arguments.push_back(
        {"--keep-arguments", &options_.keep_arguments, "Keep the arguments of a recorded command"});
    input_.declare(arguments);
  }

  Result<Exit> run() override {
    auto zones = input_.zone_options(path_, output_);
    if (!zones) return zones.error();
    options_.title = title_.value_or(file_name());
    options_.max_events = max_events_.value_or(options_.max_events);
    const auto page = [&](const TextSink& sink) -> Result<void> {
      const auto written = write_page(Run{path_}, sink, options_, *zones);
      zones->load = {};  // wipes the progress bar
      if (!written) return written.error();
      print_messages("warning", written->warnings);
      return {};
    };
    return output_.path ? output_.write(page) : show(page);
  }

 private:
  std::string file_name() const {
    return path_ == "-" ? "standard input" : std::filesystem::path(path_).filename().string();
  }

  /// The page stays in a folder that only this user can read, because the browser opens it later.
  Result<Exit> show(const std::function<Result<void>(const TextSink&)>& page) const {
    std::error_code ignored;
    std::string folder = std::filesystem::absolute(
        std::filesystem::temp_directory_path(ignored) / "zonetrace-XXXXXX", ignored);
    if (mkdtemp(folder.data()) == nullptr)
      return Error{std::string("cannot make a temporary folder: ") + std::strerror(errno) +
                   "; name a file with -o"};
    const std::string file =
        std::filesystem::path(folder) /
        std::filesystem::path(path_ == "-" ? "page" : file_name()).replace_extension("html");
    if (auto written = Output{.path = file}.write(page); !written) {
      std::filesystem::remove(folder, ignored);
      return written;
    }
    print_message("note", open_in_browser(file)
                              ? "opened " + file + "; -o keeps a page where you want it"
                              : "no browser could be started; open " + file + ", or name one in BROWSER");
    return Exit::done;
  }

  std::string path_;
  std::optional<std::string> title_;
  std::optional<std::uint64_t> max_events_;
  ViewOptions options_;
  ProfileInput input_;
  Output output_{.format = "html"};
};

const Registration<ViewCommand> view_command(
    {"view",
     43,
     "One HTML page with a trace's timeline and explanations, or a profile's flame graph",
     {"view trace.pftrace", "view trace.txt --from +2s --to +3s -o bug.html", "view run.json -o run.html"}});

}  // namespace
}  // namespace zonetrace::cli
