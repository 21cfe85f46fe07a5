#pragma once

#include <vector>

#include "trace/model/model.hpp"

// The `# zonetrace sample:` lines of `record --counters`, which may stand anywhere in a file.
namespace zonetrace::trace {

struct StatedSample {
  Timestamp ts;
  CounterTrack track;
  std::int64_t value;
};

/// `TS CPU VALUE UNIT NAME`, where `-` is no CPU. Empty if it is damaged.
std::optional<StatedSample> read_stated_sample(std::string_view text, StringPool& strings);

/// Puts them among the counters of a model that has its span. Of those before that, each counter's last moves
/// to its start; the others outside it are left out.
void add_stated_samples(std::vector<StatedSample> samples, Model& model);

}  // namespace zonetrace::trace
