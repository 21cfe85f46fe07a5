// Learns which sort is fastest for each size of array. With a FILE, it goes on from the last run.
// usage: sort_by_size [FILE]
#include <cstdio>

#include "sorts.hpp"
#include "zonetrace/tuner.hpp"

int main(int argc, char** argv) {
  using namespace example;
  zonetrace::Choice sort("sort", {"standard", "insertion", "radix"});
  if (argc > 1) (void)sort.load(argv[1]);  // The first run has no file. explain() tells why a load failed.

  std::mt19937_64 random(1);
  for (int batch = 0; batch < 100; ++batch) {
    for (std::vector<std::uint64_t>& keys : mixed_arrays(random, 1000)) {
      sort.run(
          {.size = keys.size()}, [&] { standard_sort(keys); }, [&] { insertion_sort(keys); },
          [&] { radix_sort(keys); });
      if (!std::is_sorted(keys.begin(), keys.end())) return 1;
    }
  }

  std::fputs(sort.explain().c_str(), stdout);
  if (const auto saved = argc > 1 ? sort.save(argv[1]) : zonetrace::Result<void>(); !saved) {
    std::fprintf(stderr, "%s\n", saved.error().message.c_str());
    return 1;
  }
}
