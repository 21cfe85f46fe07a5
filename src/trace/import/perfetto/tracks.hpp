#pragma once

#include <vector>

#include "trace/import/builder/builder.hpp"
#include "trace/import/perfetto/message.hpp"

namespace zonetrace::trace::perfetto {

/// The tracks that events name by uuid. An event may come before its track's description.
class Tracks {
 public:
  Tracks(StringPool& strings, Builder& builder) : strings_(strings), builder_(builder) {}

  std::uint32_t index_of(std::uint64_t uuid);
  void describe(std::string_view descriptor);
  /// Each also stands alone in the packets of older writers.
  ListedTask describe_process(std::string_view descriptor);
  ListedTask describe_thread(std::string_view descriptor);

  /// A counter may count in larger units, or give only its change since the last value of that generation.
  app::Counter count(std::uint32_t index, std::uint32_t generation, const Field& value, bool real);

  /// After the last description: gives the event its process, its thread and its track's name.
  void place(std::uint32_t index, AppEvent& event);

 private:
  struct Track {
    std::uint32_t parent = none;
    StringId name = none;
    std::int32_t pid = no_id;
    std::int32_t tid = no_id;
    /// It is that thread's own, and no child of it.
    bool is_thread = false;
    StringId counter_name = none;

    std::int64_t unit = 1;
    bool incremental = false;
    std::uint32_t generation = 0;
    std::uint64_t total = 0;
    double real_total = 0;
  };

  void describe_counter(Track& track, std::string_view descriptor);

  StringPool& strings_;
  Builder& builder_;
  FlatMap<std::uint64_t> indexes_;
  std::vector<Track> tracks_;
};

}  // namespace zonetrace::trace::perfetto
