#include <algorithm>
#include <map>
#include <utility>

#include "cli/probe/stat/choice.hpp"
#include "cli/probe/stat/counted_run.hpp"
#include "cli/probe/stat/self_test.hpp"
#include "cli/probe/views/row_stream.hpp"
#include "cli/probe/views/stat_views.hpp"
#include "cli/shell/command.hpp"
#include "cli/shell/terminal.hpp"
#include "runtime/counters/names.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::cli::probe {
namespace {

Result<Exit> count_runs(const StatPlan& plan, const Output& output, std::vector<std::string> notes) {
  const auto empty_rows = [&](std::int64_t ts) {
    return StatRows{.ts = plan.interval ? std::optional(ts) : std::nullopt,
                    .repeated = plan.repeat.has_value()};
  };
  const auto narrowed = [&](const StatRows& stats) {
    const std::vector<std::string> names = counters::split_names(output.columns.value_or(""));
    return names.empty() ? stat_table(stats) : checked(stat_table(stats).with_columns(names));
  };
  narrowed(empty_rows(0));  // refuses unknown columns before the command runs

  catch_stop_requests();
  std::string failure;
  auto written = output.write([&](const TextSink& sink) -> Result<void> {
    RowStream stream(output.write_options(), sink);
    Footnotes footnotes;
    const char* gap = "";
    const auto print = [&](const StatRows& stats) {
      if (!output.wants_fixed_page()) return stream.add(narrowed(stats));
      return sink(std::exchange(gap, "\n") + stat_page(stats, footnotes, output.write_options().colour));
    };
    const auto report = [&](std::int64_t ts, std::span<const counters::Reading> readings) -> Result<void> {
      if (!plan.interval) return {};
      StatRows stats = empty_rows(ts);
      stats.add_run(readings);
      return print(stats);
    };

    StatRows all = empty_rows(0);
    for (std::uint64_t done = 0; done < plan.repeat.value_or(1); ++done) {
      auto counted = caught<CountedRun>([&] { return CountedRun(plan); });
      if (!counted) {
        if (!plan.command.empty()) failure = counted.error().message;
        return counted.error();
      }
      failure = counted->follow(report);
      if (done == 0) notes.insert(notes.end(), counted->set().notes().begin(), counted->set().notes().end());
      // A run that was broken off would only spoil the mean of the others.
      const bool broken_off = !failure.empty() || stop_requested();
      if (!broken_off || done == 0) all.add_run(counted->set().totals());
      if (!broken_off) continue;
      if (plan.repeat)
        notes.push_back("stopped in run " + std::to_string(done + 1) +
                        (done > 0 ? ", which is left out" : ""));
      break;
    }
    if (auto printed = plan.interval ? Result<void>() : print(all); !printed) return printed;
    return stream.finish();
  });
  print_messages("note", notes);
  if (failure.empty()) return written;
  if (!written && written.error().message != failure) return written;
  print_message("error", failure);
  return Exit::command_failed;
}

Result<Exit> print_list(const std::vector<std::string>& lists, const Output& output) {
  counters::Catalog catalog = counters::list();
  std::map<std::string, std::int64_t> left_out;
  if (!lists.empty()) {
    catalog.counters = describe_counters(choose_counters(lists, true), catalog);
  } else if (output.wants_fixed_page()) {
    std::erase_if(catalog.counters, [&](const counters::Counter& counter) {
      if (!counter.portable) ++left_out[counter.name.substr(0, counter.name.find('.'))];
      return !counter.portable;
    });
  }
  if (!output.wants_fixed_page()) return output.print(catalog_table(catalog.counters));
  auto written = output.write_text(catalog_page(catalog, output.write_options().colour));
  for (const auto& [vendor, number] : left_out)
    print_message("hint", text::format_count(number) + " more by their maker's names: stat --list -e '" +
                              vendor + ".*'");
  return written;
}

Result<Exit> run_stat(Arguments& arguments) {
  StatPlan plan;
  std::vector<std::string> lists;
  std::optional<std::string> interval, duration;
  bool by_class = false, list = false, self_test = false;
  Output output;
  arguments.add_other_command(&plan.command, "After --, the program to count and its arguments");
  arguments.add("-e,--counters", &lists, "Count these, such as cpu.ipc,gpu.busy or 'mali.L2*'", "LIST");
  arguments.add("-p,--pid", &plan.pid, "Count this process until it ends, or until Ctrl-C", "PID");
  arguments.add("--duration", &duration, "Stop after this long, and end the COMMAND", "TIME");
  arguments.add("--interval", &interval, "Print what was counted in each such time, such as 1s", "TIME");
  arguments.add("-r,--repeat", &plan.repeat, "Run the COMMAND this often; give the mean and the spread", "N");
  arguments.add("--by-class", &by_class, "Also split the CPU's counters by class of cores");
  arguments.add("--user-only", &plan.user_only, "Leave out what the kernel does for the program");
  arguments.add("--list", &list, "List this device's counters, and why others are missing");
  arguments.add("--self-test", &self_test, "Try the counters on known work, and print a report to send in");
  output.declare_form(arguments);
  arguments.add("--columns", &output.columns, "Only these columns, such as name,value", "LIST");
  arguments.parse(output);

  const bool counts =
      !plan.command.empty() || plan.pid || duration || interval || plan.repeat || by_class || plan.user_only;
  if (counts + list + self_test > 1 || (self_test && !lists.empty()))
    return misuse("--list and --self-test count nothing of yours; use each alone");
  if (list) return print_list(lists, output);
  if (self_test) return run_self_test(output);

  const bool has_target = !plan.command.empty() || plan.pid;
  if (plan.pid && !plan.command.empty())
    return misuse("give --pid or a COMMAND, not both; --duration sets how long to count");
  if (plan.pid == 0U) return misuse("--pid takes the id of a process, which is never 0");
  if (plan.repeat && (plan.command.empty() || interval))
    return misuse("--repeat needs a COMMAND, and no --interval");
  if (plan.repeat == 0U) return misuse("--repeat must be at least 1");
  if (interval) plan.interval = parse_interval("--interval", *interval);
  if (duration) plan.duration = parse_interval("--duration", *duration);

  plan.names = choose_counters(lists, has_target);
  const bool watches_gpu =
      (!lists.empty() || duration || interval) && std::ranges::none_of(plan.names, is_of_cpu);
  if (!has_target && !watches_gpu)
    return misuse(
        "name what to count: stat -- COMMAND, stat --pid PID, or stat --interval 1s for the GPU alone");
  if (!by_class) return count_runs(plan, output, {});
  std::vector<std::string> split = split_by_class(plan.names);
  if (split.empty())
    return count_runs(plan, output, {"this chip has one class of cores, so nothing is split"});
  plan.names = std::move(split);
  return count_runs(plan, output, {});
}

const Registration stat_registration(
    {"stat",
     62,
     run_stat,
     "Counters of the CPU and the GPU, for a command or a running process",
     {"stat -- ./game --level 3", "stat --repeat 10 -e cpu.ipc,cpu.cache_misses -- ./bench",
      "stat --pid 8123 --interval 1s --by-class", "stat --list", "stat --self-test"}});

}  // namespace
}  // namespace zonetrace::cli::probe
