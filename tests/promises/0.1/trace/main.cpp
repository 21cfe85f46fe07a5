#include <filesystem>

#include "program.hpp"

using zonetrace::Trace;

static Trace load() {
  std::uint64_t read = 0;
  const zonetrace::LoadOptions options{
      .threads = 2,
      .max_unpacked_bytes = 1 << 20,
      .progress = [&](std::uint64_t done, std::optional<std::uint64_t> /*total*/) { read = done; },
      .cancelled = [] { return false; },
      .member = ""};
  Trace trace = Trace::load(player, options).value();
  CHECK(read <= std::filesystem::file_size(player) && trace.warnings().empty());
  CHECK(!Trace::load(player, {.cancelled = [] { return true; }}) && !Trace::load("no such file"));
  CHECK(!Trace::load(STORED "/page.html")->warnings().empty());
  return trace;
}

int main() {
  std::filesystem::remove_all("trace");
  std::filesystem::create_directory("trace");
  std::filesystem::current_path("trace");
  const Trace trace = load();
  use_tables();
  use_questions(trace);
  use_comparisons(trace);
  use_exports(trace);
}
