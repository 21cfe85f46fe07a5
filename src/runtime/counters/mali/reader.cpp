#include "runtime/counters/mali/reader.hpp"

#include <algorithm>
#include <utility>

namespace zonetrace::counters::mali {

Reader::Reader(Descriptor file, const Wanted& wanted, Clock now)
    : file_(std::move(file)), now_(now), read_at_(now()) {
  for (const gpu::Model::Counter& counter : wanted) counts_.push_back({counter});
}

Reader::~Reader() {
  if (ring_ != nullptr) file_.kernel().unmap(ring_, size_);
}

int Reader::map(std::size_t size) {
  const int result = file_.kernel().map(file_.number(), size, ring_);
  size_ = result < 0 ? 0 : size;
  return result;
}

void Reader::spoil_all(const char* why) {
  for (Count& count : counts_) count.spoilt = why;
}

int Reader::drain() {
  // No ring holds more; the limit is for a driver that never runs out.
  constexpr int most_samples = 64;
  int taken = 0;
  while (taken < most_samples && take_sample()) ++taken;
  return taken;
}

void Reader::read(std::span<Tally> tallies) {
  constexpr int patience_ms = 250;
  int asked = request_sample();
  if (asked == -EBUSY && drain() > 0) asked = request_sample();
  // The ring is looked at even if the wait ends with no signal.
  if (asked >= 0) file_.kernel().poll(file_.number(), patience_ms);
  if (asked < 0 || drain() == 0) {
    for (Tally& tally : tallies)
      tally.behind =
          asked < 0 ? "the Mali driver refused to take a sample" : "the Mali driver gave no sample in time";
    return;
  }
  const std::int64_t earlier = std::exchange(read_at_, now_());
  const auto span = static_cast<double>(std::max<std::int64_t>(read_at_ - earlier, 1));
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    Count& count = counts_[i];
    count.spoilt != nullptr ? tallies[i].miss(span, count.spoilt)
                            : tallies[i].add(count.sum * (1 << count.counter.shift), span);
    count = {count.counter};
  }
}

}  // namespace zonetrace::counters::mali
