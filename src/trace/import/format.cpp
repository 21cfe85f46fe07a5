#include "trace/import/format.hpp"

#include <fmt/core.h>

#include "trace/model/failure.hpp"

namespace zonetrace::trace {

void ReadSettings::check_unpacked_size(std::uint64_t bytes) const {
  if (bytes <= size_limit) return;
  throw Failure(
      fmt::format("it unpacks to more than the limit of {} MiB; --max-size raises that", size_limit >> 20));
}

void report_cut(Model& model, const std::string& why) {
  model.add_diagnostic(
      {"truncated", why.empty() ? 0 : 1, Harm::answers_may_be_wrong, why,
       "All that is whole before that was read. Copy the file again; from a phone, adb pull is safest."});
}

}  // namespace zonetrace::trace
