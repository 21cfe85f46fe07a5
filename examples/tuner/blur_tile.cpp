// Fits the tile size of a blur to this CPU's caches, in 300 frames.
#include <cstdio>

#include "blur.hpp"
#include "zonetrace/tuner.hpp"

int main() {
  example::Blur blur;
  zonetrace::Fit tiles("blur", {{"tile", 4, 256, 4}});
  for (int frame = 0; frame < 300; ++frame) tiles.run([&](int tile) { blur.run(tile); });
  std::fputs(tiles.explain().c_str(), stdout);
}
