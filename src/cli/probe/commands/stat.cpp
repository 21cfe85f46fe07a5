#include <algorithm>
#include <map>
#include <utility>

#include "cli/probe/stat/choice.hpp"
#include "cli/probe/stat/counted_run.hpp"
#include "cli/probe/stat/self_test.hpp"
#include "cli/probe/views/row_stream.hpp"
#include "cli/probe/views/stat_views.hpp"
#include "cli/shell/command.hpp"
#include "cli/shell/output.hpp"
#include "cli/shell/terminal.hpp"
#include "runtime/counters/names.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::cli::probe {
namespace stat_command {
namespace {

Error misuse(std::string message) { return {std::move(message), ErrorKind::bad_argument}; }

Result<void> read_time(const std::string& flag, const std::optional<std::string>& typed,
                       std::optional<std::chrono::nanoseconds>& time) {
  if (!typed) return {};
  time = std::chrono::nanoseconds(text::parse_duration(*typed).value_or(0));
  if (*time >= std::chrono::milliseconds(1) && *time <= std::chrono::hours(24)) return {};
  return misuse(flag + " takes a time from 1ms to a day, such as 250ms or 2s, not '" + *typed + "'");
}

class StatCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.push_back({.names = "COMMAND",
                         .target = &plan_.command,
                         .help = "After --, the program to count and its arguments",
                         .follows_dashes = true});
    arguments.push_back(
        {"-e,--counters", &lists_, "Count these, such as cpu.ipc,gpu.busy or 'mali.L2*'", "LIST"});
    arguments.push_back({"-p,--pid", &pid_, "Count this process until it ends, or until Ctrl-C", "PID"});
    arguments.push_back({"--duration", &duration_, "Stop after this long, and end the COMMAND", "TIME"});
    arguments.push_back(
        {"--interval", &interval_, "Print what was counted in each such time, such as 1s", "TIME"});
    arguments.push_back(
        {"-r,--repeat", &repeat_, "Run the COMMAND this often; give the mean and the spread", "N"});
    arguments.push_back({"--by-class", &by_class_, "Also split the CPU's counters by class of cores"});
    arguments.push_back({"--user-only", &plan_.user_only, "Leave out what the kernel does for the program"});
    arguments.push_back({"--list", &list_, "List this device's counters, and why others are missing"});
    arguments.push_back(
        {"--self-test", &self_test_, "Try the counters on known work, and print a report to send in"});
    output_.declare(arguments);
    arguments.push_back({"--columns", &output_.columns, "Only these columns, such as name,value", "LIST"});
  }

  Result<Exit> run() override {
    const bool counts =
        !plan_.command.empty() || pid_ || duration_ || interval_ || repeat_ || by_class_ || plan_.user_only;
    if (counts + list_ + self_test_ > 1 || (self_test_ && !lists_.empty()))
      return misuse("--list and --self-test count nothing of yours; use each alone");
    if (list_) return print_list();
    if (self_test_) return print_self_test();
    if (const auto planned = make_plan(); !planned) return planned.error();
    if (const auto columns = narrowed(empty_rows()); !columns) return columns.error();

    catch_stop_requests();
    auto written = output_.write([&](const TextSink& sink) { return count(sink); });
    print_messages("note", notes_);
    if (failure_.empty()) return written;
    if (!written && written.error().message != failure_) return written;
    print_message("error", failure_);
    return Exit::command_failed;
  }

 private:
  bool is_for_people() const { return output_.format == "table" && !output_.wide && !output_.columns; }

  Result<void> make_plan() {
    const bool has_target = !plan_.command.empty() || pid_;
    if (pid_ && !plan_.command.empty())
      return misuse("give --pid or a COMMAND, not both; --duration sets how long to count");
    if (pid_ == 0U) return misuse("--pid takes the id of a process, which is never 0");
    if (repeat_ && (plan_.command.empty() || interval_))
      return misuse("--repeat needs a COMMAND, and no --interval");
    if (repeat_ == 0U) return misuse("--repeat must be at least 1");
    if (auto read = read_time("--interval", interval_, plan_.interval); !read) return read;
    if (auto read = read_time("--duration", duration_, plan_.duration); !read) return read;
    if (pid_) plan_.pid = static_cast<std::int64_t>(std::min<std::uint64_t>(*pid_, INT64_MAX));

    auto names = choose_counters(lists_, has_target);
    if (!names) return names.error();
    plan_.names = *std::move(names);
    const bool watches_gpu = (!lists_.empty() || duration_ || interval_) &&
                             std::none_of(plan_.names.begin(), plan_.names.end(), is_of_cpu);
    if (!has_target && !watches_gpu)
      return misuse(
          "name what to count: stat -- COMMAND, stat --pid PID, or stat --interval 1s for the GPU alone");
    if (by_class_) {
      std::vector<std::string> split = split_by_class(plan_.names);
      if (split.empty()) notes_.emplace_back("this chip has one class of cores, so nothing is split");
      if (!split.empty()) plan_.names = std::move(split);
    }
    return {};
  }

  StatRows empty_rows(std::int64_t ts = 0) const {
    return {.ts = interval_ ? std::optional(ts) : std::nullopt, .repeated = repeat_.has_value()};
  }

  Result<Table> narrowed(const StatRows& stats) const {
    const std::vector<std::string> names = counters::split_names(output_.columns.value_or(""));
    return names.empty() ? stat_table(stats) : stat_table(stats).with_columns(names);
  }

  Result<void> count(const TextSink& sink) {
    RowStream stream(output_.write_options(), sink);
    Footnotes footnotes;
    const char* gap = "";
    const auto print = [&](const StatRows& stats) {
      if (!is_for_people()) return stream.add(*narrowed(stats));
      return sink(std::exchange(gap, "\n") + stat_page(stats, footnotes, output_.write_options().colour));
    };
    const auto report = [&](std::int64_t ts, std::span<const counters::Reading> readings) -> Result<void> {
      if (!interval_) return {};
      StatRows stats = empty_rows(ts);
      stats.add_run(readings);
      return print(stats);
    };

    StatRows all = empty_rows();
    for (std::uint64_t done = 0; done < repeat_.value_or(1); ++done) {
      auto counted = CountedRun::prepare(plan_);
      if (auto started = counted ? counted->start() : counted.error(); !started) {
        if (!plan_.command.empty()) failure_ = started.error().message;
        return started;
      }
      if (auto followed = counted->follow(report); !followed) return followed;
      failure_ = counted->failure();
      if (done == 0)
        notes_.insert(notes_.end(), counted->set().notes().begin(), counted->set().notes().end());
      // A run that was broken off would only spoil the mean of the others.
      const bool broken_off = !failure_.empty() || stop_requested();
      if (!broken_off || done == 0) all.add_run(counted->set().totals());
      if (!broken_off) continue;
      if (repeat_)
        notes_.push_back("stopped in run " + std::to_string(done + 1) +
                         (done > 0 ? ", which is left out" : ""));
      break;
    }
    if (auto printed = interval_ ? Result<void>() : print(all); !printed) return printed;
    return stream.finish();
  }

  Result<Exit> print_list() const {
    counters::Catalog catalog = counters::list();
    std::map<std::string, std::int64_t> left_out;
    if (!lists_.empty()) {
      const auto names = choose_counters(lists_, true);
      if (!names) return names.error();
      catalog.counters = describe_counters(*names, catalog);
    } else if (is_for_people()) {
      std::erase_if(catalog.counters, [&](const counters::Counter& counter) {
        if (!counter.portable) ++left_out[counter.name.substr(0, counter.name.find('.'))];
        return !counter.portable;
      });
    }
    if (!is_for_people()) return output_.print(catalog_table(catalog.counters));
    auto written = output_.write_text(catalog_page(catalog, output_.write_options().colour));
    for (const auto& [vendor, number] : left_out)
      print_message("hint", text::format_count(number) + " more by their maker's names: stat --list -e '" +
                                vendor + ".*'");
    return written;
  }

  Result<Exit> print_self_test() {
    const SelfTest test = run_self_test();
    // It is to be copied from the terminal, so nothing is cut.
    output_.wide = true;
    auto printed = output_.print(test.rows);
    return printed && test.failed ? Exit::failed : printed;
  }

  StatPlan plan_;
  std::vector<std::string> lists_;
  std::optional<std::uint64_t> pid_, repeat_;
  std::optional<std::string> interval_, duration_;
  bool by_class_ = false, list_ = false, self_test_ = false;
  Output output_;

  std::vector<std::string> notes_;
  std::string failure_;
};

const Registration<StatCommand> registration(
    {"stat",
     62,
     "Counters of the CPU and the GPU, for a command or a running process",
     {"stat -- ./game --level 3", "stat --repeat 10 -e cpu.ipc,cpu.cache_misses -- ./bench",
      "stat --pid 8123 --interval 1s --by-class", "stat --list", "stat --self-test"}});

}  // namespace
}  // namespace stat_command
}  // namespace zonetrace::cli::probe
