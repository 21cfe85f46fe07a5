#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace zonetrace::cli {

/// One line on stderr, which must be a terminal. It appears only if the work is slow, and leaves no trace.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { wipe(); }

  void show(std::uint64_t bytes_done, std::optional<std::uint64_t> bytes_total);
  void show_files(std::size_t done, std::size_t total);
  /// Makes room for a message; the next show draws the bar again.
  void wipe();

 private:
  bool is_due();
  void draw(const std::string& line);

  using Clock = std::chrono::steady_clock;

  Clock::time_point next_drawing_ = Clock::now() + std::chrono::milliseconds(400);
  std::size_t drawn_width_ = 0;
};

}  // namespace zonetrace::cli
