#pragma once

#include <vector>

#include "trace/import/perfetto/app_events.hpp"
#include "trace/import/perfetto/call_stacks.hpp"
#include "trace/import/perfetto/message.hpp"

namespace zonetrace::trace::perfetto {

/// Reads the three forms of stack samples. Each reader throws Damage.
class Samples {
 public:
  Samples(Model& model, const InternedMessages& interned, Clocks& clocks, AppEvents& events)
      : model_(model), interned_(interned), clocks_(clocks), events_(events), stacks_(model, interned) {}

  /// The kernel's, through traced_perf.
  void read_perf_sample(const Envelope& packet, std::string_view message);
  /// Chrome's.
  void read_streaming_profile(const Envelope& packet, std::string_view message);
  /// Any other profiler's.
  void read_stack_sample(const Envelope& packet, std::string_view message);
  void read_symbols(std::string_view message) { stacks_.add_symbols(message); }
  /// After the last packet.
  void finish();

 private:
  struct Unresolved {
    RowId row;
    std::uint32_t generation;
    std::uint64_t callstack;
  };

  void add(const Envelope& packet, AppEvent event, const Field& callstack_iid);

  Model& model_;
  const InternedMessages& interned_;
  Clocks& clocks_;
  AppEvents& events_;
  CallStacks stacks_;
  std::vector<Unresolved> unresolved_;
  /// The last count of each generation and CPU.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> counts_;
  std::int64_t lost_in_kernel_ = 0;
  std::int64_t skipped_ = 0;
  bool stopped_early_ = false;
};

}  // namespace zonetrace::trace::perfetto
