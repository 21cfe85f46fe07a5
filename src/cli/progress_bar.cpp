#include "cli/progress_bar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <string>

namespace zonetrace::cli {

ProgressBar::~ProgressBar() {
  if (drawn_width_ != 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(drawn_width_), "");
}

void ProgressBar::show(std::uint64_t bytes_done, std::optional<std::uint64_t> bytes_total) {
  const Clock::time_point now = Clock::now();
  if (now < next_drawing_) return;
  next_drawing_ = now + std::chrono::milliseconds(100);

  constexpr std::uint64_t megabyte = 1'000'000;
  std::string line = fmt::format("loading {} MB", bytes_done / megabyte);
  if (bytes_total) {
    const std::uint64_t percent =
        std::min<std::uint64_t>(bytes_done * 100 / std::max<std::uint64_t>(*bytes_total, 1), 100);
    line = fmt::format("loading [{:<20}] {:3}% of {} MB", std::string(percent / 5, '#'), percent,
                       *bytes_total / megabyte);
  }
  drawn_width_ = std::max(drawn_width_, line.size());
  std::fprintf(stderr, "\r%s", line.c_str());
}

}  // namespace zonetrace::cli
