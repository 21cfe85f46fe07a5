#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <optional>

#include "cli/shell/terminal.hpp"

namespace zonetrace::cli {

/// One line on stderr, if that is a terminal. It appears only if the work is slow, and leaves no trace.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { wipe(); }

  void show_bytes(std::uint64_t done, std::optional<std::uint64_t> total) {
    constexpr std::uint64_t megabyte = 1'000'000;
    draw(total ? fmt::format("loading {} of {} MB", gauge(done, *total), *total / megabyte)
               : fmt::format("loading {} MB", done / megabyte));
  }

  void count_file(std::size_t total) {
    ++files_done_;
    draw(fmt::format("{} {} of {} traces", gauge(files_done_, total), files_done_, total));
  }

  /// Makes room for a message; the bar comes back with the next step.
  void wipe() {
    if (drawn_width_ != 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(drawn_width_), "");
    drawn_width_ = 0;
  }

 private:
  using Clock = std::chrono::steady_clock;

  static std::string gauge(std::uint64_t done, std::uint64_t total) {
    const std::uint64_t percent =
        std::min<std::uint64_t>(done * 100 / std::max<std::uint64_t>(total, 1), 100);
    return fmt::format("[{:<20}] {:3}%", std::string(percent / 5, '#'), percent);
  }

  void draw(const std::string& line) {
    if (Clock::now() < next_drawing_ || !is_terminal(stderr)) return;
    next_drawing_ = Clock::now() + std::chrono::milliseconds(100);
    drawn_width_ = std::max(drawn_width_, line.size());
    std::fprintf(stderr, "\r%s", line.c_str());
  }

  Clock::time_point next_drawing_ = Clock::now() + std::chrono::milliseconds(400);
  std::size_t drawn_width_ = 0, files_done_ = 0;
};

}  // namespace zonetrace::cli
