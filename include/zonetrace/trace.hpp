#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/result.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace {

namespace trace {
struct Model;
class Database;
struct Access;
}  // namespace trace

struct LoadOptions {
  /// 0 takes the machine's cores, up to 8. The tables never depend on it.
  unsigned threads = 0;
  /// The most that compressed or piped input may unpack to. A plain file has no limit. The default also
  /// refuses data that expands hundreds of times over; any other value lifts that.
  std::uint64_t max_unpacked_bytes = std::uint64_t{16} << 30;
  /// Called now and then, from one of the loading threads at a time. A pipe has no total.
  std::function<void(std::uint64_t bytes_done, std::optional<std::uint64_t> bytes_total)> progress;
  /// Asked as often, and likewise. True ends the load with an error.
  std::function<bool()> cancelled;
  /// Which trace of an archive that holds several: its name, with `*` as a wildcard.
  std::string member;
};

/// Which rows to keep. Several entries in one list widen the match; different fields narrow it.
/// Digits alone are an id. A name matches whole, with `*` as a wildcard.
struct Filter {
  std::vector<std::string> processes;
  std::vector<std::string> threads;
  std::vector<std::string> names;
  std::vector<std::uint32_t> cpus;
  /// "14186.69" is trace time in seconds, and "+250ms" counts from the trace's start. The range is
  /// half-open, and rows that overlap it are kept whole.
  std::optional<std::string> from;
  std::optional<std::string> to;
};

/// Which lines of a log to keep, beyond a Filter.
struct LogSearch {
  /// The lowest priority: V, D, I, W, E or F, or its name.
  std::string priority = "V";
  /// A line passes if its tag or its message holds any of these, in any letter case.
  std::vector<std::string> texts;
};

/// What a trace holds, and how far to trust it.
struct Summary {
  /// One row: format, first_ts, last_ts, dur, events, cpus, processes, threads, slices, busy, trust, samples.
  Table overview;
  /// cpu, cluster, class, max_khz, busy.
  Table cpus;
  /// pid, name, cpu_dur, share; busiest first. A thread whose process is unknown has a row with its `tid`.
  Table processes;
  /// name, count, detail, advice, harmful.
  Table diagnostics;
  /// missing, advice: what this recording cannot answer.
  Table hints;
  Table metadata;
  /// kind, cost, detail, command, ts, pid, tid, diagnosis, advice; the most important first.
  Table findings;
  /// topic, detail, pid, process_name, count, dropped, fps, dur: what the user saw, a sentence to a row. The
  /// topics are `app`, `start`, `frames` and `input`, as far as the trace shows them, and last `verdict`.
  Table headline;
  /// subject, detail, command: what the trace holds of memory, power and the like, a sentence to a row. A
  /// subject's first sentence is its gist.
  Table sections;
};

/// What to explain: the listed slices; else the slices that the filter names; else, given a thread and a
/// time, that stretch of the thread; else the slowest frames and app starts, or failing those the slowest
/// slices.
struct WhyRequest {
  Filter filter;
  std::vector<std::uint64_t> slices;
};

/// All that is known of a few slices; the tables are joined by `slice_id`.
struct Explanation {
  /// slice_id, name, ts, dur, ended, tid, thread_name, pid, process_name, counters.
  Table subjects;
  Table causes;
  Table chain;
  Table typical;
  /// slice_id, dur, diagnosis, cost, detail, advice.
  Table diagnoses;
  /// slice_id, ts, pid, tid, priority, tag, message: what the subject's process logged meanwhile.
  Table log;
};

/// The value of each `:name` in a query, under the name without its colon.
using NamedValues = std::map<std::string, Value>;

/// A SQLite connection to a trace's tables. Views and tables made in it last as long as it does.
/// It runs one query at a time.
class Sql {
 public:
  /// Runs each statement, and gives the rows of the last one that has columns. `parameters` fill its `?`s.
  Result<Table> query(std::string_view sql, const std::vector<Value>& parameters = {});
  /// The same, for a query with `:name`s.
  Result<Table> query_named(std::string_view sql, const NamedValues& parameters);
  /// Stops the running query. Safe from another thread or a signal handler.
  void interrupt();
  /// True if `sql` ends with a whole statement and its semicolon.
  static bool is_complete(const std::string& sql);

 private:
  friend class Trace;
  explicit Sql(std::shared_ptr<trace::Database> database) : database_(std::move(database)) {}
  std::shared_ptr<trace::Database> database_;
};

/// A loaded trace. It never changes, copies share it, and any thread may ask it questions.
class Trace {
 public:
  /// Reads a file of any known format, or standard input for "-". A plain file stays open, because
  /// payloads are read from it when they are asked for.
  static Result<Trace> load(const std::string& path, const LoadOptions& options = {});
  static Result<Trace> from_bytes(std::string bytes, const LoadOptions& options = {});

  /// The trace's own tables, then those that are worked out on demand, such as `frame` and `sched_latency`.
  static std::vector<std::string> table_names();
  Result<Table> table(std::string_view name, const Filter& filter = {}) const;

  Result<Table> processes(const Filter& filter = {}) const { return table("process", filter); }
  Result<Table> threads(const Filter& filter = {}) const { return table("thread", filter); }
  Result<Table> events(const Filter& filter = {}) const { return table("event", filter); }
  Result<Table> sched(const Filter& filter = {}) const { return table("sched", filter); }
  Result<Table> states(const Filter& filter = {}) const { return table("thread_state", filter); }
  Result<Table> slices(const Filter& filter = {}) const { return table("slice", filter); }
  Result<Table> counters(const Filter& filter = {}) const { return table("counter", filter); }
  /// The filter's names are tags.
  Result<Table> logs(const Filter& filter = {}, const LogSearch& search = {}) const;

  /// The causes of each subject, largest first. They add up to its duration exactly.
  Result<Table> why(const WhyRequest& request = {}) const;
  /// From each subject's thread, along the threads that it waited for, to the work that held it up.
  Result<Table> why_chain(const WhyRequest& request = {}) const;
  /// How each subject differs from the slice of the same base name that has the median duration.
  Result<Table> why_typical(const WhyRequest& request = {}) const;
  /// All three and the diagnosis, for the first `most` subjects.
  Result<Explanation> explain(const WhyRequest& request, std::size_t most) const;

  /// Android's frames, or with names in the filter, the slices of those names. The budget is in nanoseconds;
  /// without one, it is the refresh period that the trace shows.
  Result<Table> frames(const Filter& filter = {}, std::optional<std::int64_t> budget = {}) const;
  /// Counts and percentiles of the same frames, for each process.
  Result<Table> frame_stats(const Filter& filter = {}, std::optional<std::int64_t> budget = {}) const;
  Result<Table> surfaces(const Filter& filter = {}) const { return table("surface", filter); }
  Result<Table> input_events(const Filter& filter = {}) const { return table("input_event", filter); }
  Result<Table> startups(const Filter& filter = {}) const { return table("startup", filter); }

  /// The filter narrows the CPU times and the findings.
  Result<Summary> summary(const Filter& filter = {}) const;
  /// One sentence for each reason why answers may be wrong; none for a sound trace.
  std::vector<std::string> warnings() const;

  /// Each table of the connection holds only the rows that pass the filter.
  Result<Sql> sql(const Filter& filter = {}) const;
  /// One query on a connection of its own.
  Result<Table> query(std::string_view sql, const std::vector<Value>& parameters = {}) const;

 private:
  friend struct trace::Access;
  explicit Trace(std::shared_ptr<const trace::Model> model, std::string file = {})
      : model_(std::move(model)), file_(std::move(file)) {}
  std::shared_ptr<const trace::Model> model_;
  /// Where it came from, so that no conversion replaces that. Empty for bytes.
  std::string file_;
};

}  // namespace zonetrace
