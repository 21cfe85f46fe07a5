// fuzz_replay PATH... gives each file, or each under a folder, to the target that its own folder is named
// after.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <vector>

#include "fuzz/target.hpp"

int main(int argc, char** argv) {
  using namespace zonetrace::fuzz;
  namespace fs = std::filesystem;
  is_replay = true;

  std::vector<fs::path> files;
  for (int i = 1; i < argc; ++i) {
    if (!fs::is_directory(argv[i])) {
      files.emplace_back(argv[i]);
      continue;
    }
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(argv[i])) {
      if (entry.is_regular_file()) files.push_back(entry.path());
    }
  }
  require(!files.empty(), "the arguments name inputs");
  std::sort(files.begin(), files.end());

  for (const fs::path& file : files) {
    std::cerr << file.string() << '\n';
    const auto target = targets().find(fs::absolute(file).parent_path().filename());
    std::ifstream in(file, std::ios::binary);
    require(target != targets().end() && in.is_open(), "an input lies in a target's folder");
    // Unlike a string, it has no byte past its end that a parser could read unnoticed.
    std::vector<char> bytes(fs::file_size(file));
    in.read(bytes.data(), std::ssize(bytes));
    target->second.run({bytes.data(), bytes.size()});
  }
}
