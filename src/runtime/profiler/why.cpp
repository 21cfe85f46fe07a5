#include "runtime/profiler/why.hpp"

#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::why {

using profiles::Usage;

void begin(Node& node) {
  if (node.why.get() == nullptr) node.why.set(new WhyRecord);
  resume(node);
}

bool is_measuring(const Node& node) { return node.why.get() != nullptr && node.why.get()->at_start; }

void pause(Node& node) {
  WhyRecord& record = *node.why.get();
  const Usage now = os::thread_usage();
  for (std::size_t field = Usage::wall; field < Usage::field_count; ++field) {
    const std::optional<std::int64_t>& before = record.at_start->values[field];
    if (before && now.values[field] && record.sums[field].get() != WhyRecord::unknown) {
      record.sums[field].add(std::max<std::int64_t>(*now.values[field] - *before, 0));
    } else {
      record.sums[field].set(WhyRecord::unknown);
    }
  }
}

void resume(Node& node) { node.why.get()->at_start = os::thread_usage(); }

void end(Node& node) {
  node.why.get()->sums[Usage::calls].add(1);
  drop(node);
}

void drop(Node& node) {
  if (WhyRecord* record = node.why.get()) record->at_start.reset();
}

void clear(Node& node) {
  drop(node);
  if (WhyRecord* record = node.why.get()) {
    for (Shared<std::int64_t>& sum : record->sums) sum.set(0);
  }
}

std::optional<Usage> sums(const Node& node) {
  const WhyRecord* record = node.why.acquire();
  if (record == nullptr || record->sums[Usage::calls].get() == 0) return std::nullopt;
  Usage usage;
  for (std::size_t field = 0; field < Usage::field_count; ++field) {
    if (const std::int64_t sum = record->sums[field].get(); sum != WhyRecord::unknown)
      usage.values[field] = sum;
  }
  return usage;
}

}  // namespace zonetrace::zones::why
