#include <zonetrace/result.hpp>

#include "program.hpp"

static void use_results() {
  using zonetrace::Error;
  using zonetrace::ErrorKind;
  using zonetrace::Result;
  Result<std::string> text = std::string("text");
  CHECK(text && text.ok() && text.value() == "text" && *text == "text" && text->size() == 4);
  const Result<std::string> copy = text;
  CHECK(copy.value() == "text" && *copy == "text" && copy->size() == 4);
  CHECK(Result<int>(3).value() == 3 && *Result<int>(3) == 3);

  const Result<int> wrong = Error{.message = "wrong", .kind = ErrorKind::bad_argument};
  CHECK(!wrong && wrong.error().message == "wrong" && wrong.error().kind == ErrorKind::bad_argument);
  const Result<void> done, failed = Error{"failed"};
  CHECK(done && !failed.ok() && failed.error().kind == ErrorKind::failed);
}

int main() {
  std::filesystem::remove_all("runtime");
  std::filesystem::create_directory("runtime");
  std::filesystem::current_path("runtime");
  use_results();
  use_profiler();
  use_disabled_zones();
  use_cpu();
  use_counters();
  use_tuners();
}
