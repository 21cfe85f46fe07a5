// Times a load of Chrome's JSON, with every table built, beside simdjson's bare parse of the same file.
#include <simdjson.h>

#include <cstdio>
#include <functional>
#include <vector>

#include "timing.hpp"
#include "zonetrace/trace.hpp"

namespace {

struct Timed {
  const char* name;
  std::function<bool()> work;
  std::vector<double> milliseconds;
};

}  // namespace

int main(int argc, char** argv) {
  simdjson::padded_string text;
  if (argc != 2 || simdjson::padded_string::load(argv[1]).get(text) != simdjson::SUCCESS) {
    std::fputs("usage: chrome_load TRACE.json\n", stderr);
    return 2;
  }
  const std::string path = argv[1];
  simdjson::dom::parser used_parser;
  std::vector<Timed> jobs{
      {"zonetrace", [&] { return zonetrace::Trace::load(path).ok(); }},
      {"zonetrace on one thread", [&] { return zonetrace::Trace::load(path, {.threads = 1}).ok(); }},
      {"simdjson, from the file",
       [&] {
         simdjson::dom::parser parser;
         return parser.load(path).error() == simdjson::SUCCESS;
       }},
      {"simdjson, in memory, parser reused",
       [&] { return used_parser.parse(text).error() == simdjson::SUCCESS; }},
  };
  // In turns, so that a noisy moment falls on all of them.
  for (int round = 0; round < 7; ++round) {
    for (Timed& job : jobs) {
      bool done = false;
      job.milliseconds.push_back(nanoseconds_each([&] { done = job.work(); }) / 1e6);
      if (done) continue;
      std::fprintf(stderr, "%s cannot read it\n", job.name);
      return 1;
    }
  }
  for (Timed& job : jobs) {
    std::printf("%-36s%7.0f ms   zonetrace takes %.2f times that\n", job.name, median(job.milliseconds),
                median(jobs.front().milliseconds) / median(job.milliseconds));
  }
}
