#include "cli/output/progress_bar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace zonetrace::cli {
namespace {

std::string gauge_text(std::uint64_t done, std::uint64_t total) {
  const std::uint64_t percent = std::min<std::uint64_t>(done * 100 / std::max<std::uint64_t>(total, 1), 100);
  return fmt::format("[{:<20}] {:3}%", std::string(percent / 5, '#'), percent);
}

}  // namespace

void ProgressBar::show(std::uint64_t bytes_done, std::optional<std::uint64_t> bytes_total) {
  constexpr std::uint64_t megabyte = 1'000'000;
  if (!is_due()) return;
  draw(bytes_total
           ? fmt::format("loading {} of {} MB", gauge_text(bytes_done, *bytes_total), *bytes_total / megabyte)
           : fmt::format("loading {} MB", bytes_done / megabyte));
}

void ProgressBar::show_files(std::size_t done, std::size_t total) {
  if (is_due()) draw(fmt::format("{} {} of {} traces", gauge_text(done, total), done, total));
}

void ProgressBar::wipe() {
  if (drawn_width_ != 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(drawn_width_), "");
  drawn_width_ = 0;
}

bool ProgressBar::is_due() {
  const Clock::time_point now = Clock::now();
  if (now < next_drawing_) return false;
  next_drawing_ = now + std::chrono::milliseconds(100);
  return true;
}

void ProgressBar::draw(const std::string& line) {
  drawn_width_ = std::max(drawn_width_, line.size());
  std::fprintf(stderr, "\r%s", line.c_str());
}

}  // namespace zonetrace::cli
