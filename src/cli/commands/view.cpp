#include "zonetrace/view.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <thread>

#include "cli/input/profile_input.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only some systems declare it.

namespace zonetrace::cli {
namespace {

/// An opener that hands the file on ends at once, and a browser goes on running; both count.
bool starts_well(std::string program, std::string path) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  // A browser outlives this program, and must not hold its pipes or write over the prompt.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  char* arguments[] = {program.data(), path.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &files, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) return false;

  constexpr std::chrono::milliseconds patience(1500), pause(10);
  for (std::chrono::milliseconds waited{}; waited < patience; waited += pause) {
    if (int status = 0; waitpid(child, &status, WNOHANG) == child) return status == 0;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

/// Has the user's browser show this file, and does not wait for it to close. False if none could be started.
bool open_in_browser(const std::string& path) {
  const char* chosen = std::getenv("BROWSER");
  if (chosen != nullptr && *chosen != '\0' && starts_well(chosen, path)) return true;
  // For WSL, other Linux desktops and macOS.
  return starts_well("wslview", path) || starts_well("xdg-open", path) || starts_well("open", path);
}

/// The page stays in a folder that only this user can read, because the browser opens it later.
Result<Exit> show_page(const std::filesystem::path& name, const Producer& page) {
  // A load that is interrupted must leave no folder behind.
  std::string html;
  checked(page([&](std::string_view piece) {
    html += piece;
    return Result<void>();
  }));
  std::error_code ignored;
  std::string folder =
      std::filesystem::absolute(std::filesystem::temp_directory_path(ignored) / "zonetrace-XXXXXX", ignored);
  if (mkdtemp(folder.data()) == nullptr)
    return Error{std::string("cannot make a temporary folder: ") + std::strerror(errno) +
                 "; name a file with -o"};
  const std::string file =
      std::filesystem::path(folder) / std::filesystem::path(name).replace_extension("html");
  if (auto written = Output{.path = file}.write([&](const TextSink& sink) { return sink(html); }); !written) {
    std::filesystem::remove(folder, ignored);
    return written;
  }
  print_message("note", open_in_browser(file)
                            ? "opened " + file + "; -o keeps a page where you want it"
                            : "no browser could be started; open " + file + ", or name one in BROWSER");
  return Exit::done;
}

Result<Exit> run_view(Arguments& arguments) {
  std::string path;
  std::optional<std::string> title;
  std::optional<std::uint64_t> max_events;
  ViewOptions options;
  ProfileInput input;
  Output output{.formats = {"html"}};
  arguments.add_required("FILE", &path, "A trace, a saved profile or folded stacks; - for standard input");
  output.declare_file(arguments, "Write the page to this file (default: open it in a browser)");
  arguments.add("--title", &title, "Of the page (default: the file's name)", "TEXT");
  arguments.add("--max-events", &max_events, "Refuse a trace with more (default: 10000000)", "N");
  arguments.add("--keep-names", &options.keep_names,
                "With --process or --thread: keep the names of other apps");
  arguments.add("--keep-arguments", &options.keep_arguments, "Keep the arguments of a recorded command");
  input.declare(arguments);
  arguments.parse(output);

  ZoneOptions zones = input.zone_options(path, output);
  const std::string name = std::filesystem::path(path).filename();
  options.title = title.value_or(path == "-" ? "standard input" : name);
  options.max_events = max_events.value_or(options.max_events);
  const auto page = [&](const TextSink& sink) -> Result<void> {
    const auto written = checked(write_page(Run{path}, sink, options, zones));
    zones.load = {};  // wipes the progress bar
    print_messages("warning", written.warnings);
    return {};
  };
  return output.path ? output.write(page) : show_page(path == "-" ? "page" : name, page);
}

const Registration view_command(
    {"view",
     43,
     run_view,
     "One HTML page with a trace's timeline and explanations, or a profile's flame graph",
     {"view trace.pftrace", "view trace.txt --from +2s --to +3s -o bug.html", "view run.json -o run.html"}});

}  // namespace
}  // namespace zonetrace::cli
