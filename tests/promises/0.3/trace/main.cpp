#include <vector>

#include "program.hpp"

static std::vector<void (*)()>& all_checks() {
  static std::vector<void (*)()> checks;
  return checks;
}

Checks::Checks(void (*run)()) { all_checks().push_back(run); }

int main() {
  CHECK(!all_checks().empty());
  for (const auto run : all_checks()) run();
}
