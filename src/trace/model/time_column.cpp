#include "trace/model/time_column.hpp"

namespace zonetrace::trace {

void TimeColumn::prepare_block(Timestamp ts) {
  if (size() % block_rows == 0) {
    last_start_ = static_cast<std::uint64_t>(starts_.emplace_back(std::max<Timestamp>(ts, 0)));
    reach_ = std::uint64_t{1} << 32;
  }
  if (offset_of(ts) < reach_) return;
  if (reach_ != 0) {
    const auto first_in_full = static_cast<Timestamp>(in_full_.size());
    for (std::size_t row = size() - size() % block_rows; row < size(); ++row)
      in_full_.push_back((*this)[row]);
    starts_.back() = ~first_in_full;
    reach_ = 0;
  }
  in_full_.push_back(ts);
}

}  // namespace zonetrace::trace
