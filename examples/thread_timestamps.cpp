// Prints when a thread ran, slept and woke: thread_timestamps TRACE THREAD
#include <iostream>
#include <zonetrace/trace.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: thread_timestamps TRACE THREAD\n";
    return 2;
  }
  const auto trace = zonetrace::Trace::load(argv[1]);
  const auto events = trace ? trace->events({.threads = {argv[2]}}) : trace.error();
  if (!events) {
    std::cerr << events.error().message << '\n';
    return 1;
  }
  for (std::size_t row = 0; row < events->row_count(); ++row) {
    std::cout << events->at(row, "ts").integer() << '\n';
  }
}
