#pragma once

#include <cmath>
#include <vector>

namespace example {

/// Ropes that hang from one end. The more iterations a step has, the less they stretch.
class Ropes {
 public:
  explicit Ropes(int count) { add(count); }

  void add(int count) {
    for (int i = 0; i < count * knots_in_a_rope; ++i) {
      const auto x = static_cast<float>(i % knots_in_a_rope);
      knots_.push_back({x, 0, x, 0});
    }
  }

  void step(int iterations) {
    for (Knot& knot : knots_)
      knot = {2 * knot.x - knot.last_x, 2 * knot.y - knot.last_y - gravity, knot.x, knot.y};
    for (int i = 0; i < iterations; ++i) {
      for (std::size_t first = 0; first < knots_.size(); first += knots_in_a_rope) {
        knots_[first] = {};
        for (std::size_t k = first + 1; k < first + knots_in_a_rope; ++k)
          pull_together(knots_[k - 1], knots_[k]);
      }
    }
  }

  /// Of the first rope, over its length at rest.
  float stretch() const {
    float length = 0;
    for (int k = 1; k < knots_in_a_rope; ++k) {
      length += std::hypot(knots_[k].x - knots_[k - 1].x, knots_[k].y - knots_[k - 1].y);
    }
    return length / (knots_in_a_rope - 1) - 1;
  }

 private:
  struct Knot {
    float x, y, last_x, last_y;
  };
  static constexpr int knots_in_a_rope = 50;
  static constexpr float gravity = 0.01F;

  static void pull_together(Knot& a, Knot& b) {
    const float dx = b.x - a.x, dy = b.y - a.y;
    const float pull = 0.5F - 0.5F / std::sqrt(dx * dx + dy * dy + 1e-9F);
    a.x += dx * pull;
    a.y += dy * pull;
    b.x -= dx * pull;
    b.y -= dy * pull;
  }

  std::vector<Knot> knots_;
};

}  // namespace example
