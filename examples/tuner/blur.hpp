#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace example {

/// A box blur in square tiles. Small tiles repeat the work on their borders, and in the pass that goes
/// down the columns, large ones and some unlucky widths lose the cache.
class Blur {
 public:
  Blur() {
    for (std::size_t i = 0; i < source_.size(); ++i) source_[i] = static_cast<std::uint8_t>(i * i >> 7);
  }

  void run(int tile) {
    for (int top = 0; top < height; top += tile) {
      for (int left = 0; left < width; left += tile) {
        blur_tile(left, top, std::min(tile, width - left), std::min(tile, height - top));
      }
    }
  }

 private:
  static constexpr int width = 1024, height = 512, window = 8;
  static constexpr int source_width = width + window;

  void blur_tile(int left, int top, int columns, int rows) {
    for (int y = 0; y < rows + window; ++y) {
      slide(&source_[(top + y) * source_width + left], 1, &across_[y * columns], 1, columns);
    }
    for (int x = 0; x < columns; ++x)
      slide(&across_[x], columns, &blurred_[top * width + left + x], width, rows);
  }

  template <class From, class To>
  static void slide(const From* from, int from_step, To* to, int to_step, int count) {
    int sum = 0;
    for (int i = 0; i < window; ++i) sum += from[i * from_step];
    for (int i = 0; i < count; ++i) {
      to[i * to_step] = static_cast<To>(sum / window);
      sum += from[(i + window) * from_step] - from[i * from_step];
    }
  }

  std::vector<std::uint8_t> source_ = std::vector<std::uint8_t>(source_width * (height + window));
  std::vector<int> across_ = std::vector<int>(width * (height + window));
  std::vector<std::uint8_t> blurred_ = std::vector<std::uint8_t>(width * height);
};

}  // namespace example
