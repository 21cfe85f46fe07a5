#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "trace/import/builder/builder.hpp"
#include "trace/import/containers/byte_stream.hpp"
#include "trace/import/text/process_listing.hpp"
#include "trace/import/text/window_parser.hpp"

namespace zonetrace::trace {

/// What a terminal or a bug report leaves around a paste: a prompt, Ctrl-C, a code fence.
bool is_paste_debris(std::string_view line);

/// Accounts for every line that is no ordinary event: headers, loss notices, listings, prompts and damage.
class SideLineReader {
 public:
  SideLineReader(Model& model, Builder& builder)
      : model_(model), builder_(builder), listing_(model.strings) {}

  /// Batches come in file order.
  void read(const Batch& batch);

  const std::vector<ListedTask>& listed_tasks() const { return listing_.tasks(); }
  /// Throws a Failure that says what the text is instead.
  [[noreturn]] void refuse(const ContainerReport& containers) const;
  /// Adds the model's facts and diagnostics about its text.
  void finish(const ContainerReport& containers);

 private:
  /// Lines of one kind, with the first as an example.
  struct Tally {
    std::int64_t count = 0;
    std::int64_t first_line = 0;
    /// Its number and its start, for a message.
    std::string first;

    void add(std::int64_t line, std::string_view text);
  };

  /// How far the kernel's log has got with printing the trace buffer.
  enum class Dump { absent, announced, open, closed };

  void find_holes(std::span<const Event> events);
  void read_line(const SideLine& side);
  bool follow_dump(std::string_view message);
  bool read_header(std::string_view line);
  bool read_comment(std::string_view comment);
  void report_losses();
  void report_unread_lines(const ContainerReport& containers);

  Model& model_;
  Builder& builder_;
  ProcessListing listing_;
  std::int64_t lines_ = 0;
  std::int64_t events_ = 0;
  std::string_view format_ = "ftrace";
  bool has_header_ = false;
  bool has_ticks_ = false;
  Dump dump_ = Dump::absent;
  bool after_header_ = false;
  Timestamp last_ts_ = no_time;

  /// What stands above the first event. A few lines of it are no damage.
  Tally title_;
  Tally prompts_;
  Tally unparsed_;
  Tally malformed_;
  Tally cut_line_;
  Tally bad_cpu_facts_;
  std::int64_t log_lines_ = 0;
  std::int64_t stack_lines_ = 0;
  std::int64_t function_lines_ = 0;

  std::int64_t promised_events_ = 0;
  std::int64_t overwritten_ = 0;
  std::int64_t lost_in_gaps_ = 0;
  bool uncounted_gap_ = false;
  Tally gaps_;
  std::set<CpuId> cpus_with_gaps_;
  std::set<CpuId> late_cpus_;
};

}  // namespace zonetrace::trace
