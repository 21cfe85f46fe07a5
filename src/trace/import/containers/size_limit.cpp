#include "trace/import/containers/size_limit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "trace/import/containers/containers.hpp"
#include "trace/model/failure.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {
namespace {

/// So little does no harm, however it was packed.
constexpr std::uint64_t harmless_size = 128 << 20;

std::uint64_t default_size_limit() { return LoadOptions().max_unpacked_bytes; }

}  // namespace

SizeLimit::SizeLimit() : SizeLimit(default_size_limit()) {}

SizeLimit::SizeLimit(std::uint64_t most_bytes) : most_bytes_(most_bytes) {}

void SizeLimit::check(std::uint64_t unpacked_bytes) const {
  if (unpacked_bytes > most_bytes_) {
    throw Failure(fmt::format("it unpacks to more than the limit of {} MiB; --max-size raises that",
                              most_bytes_ >> 20));
  }
  const std::uint64_t kept = unpacked_bytes - std::min<std::uint64_t>(unpacked_bytes, counts_->not_kept);
  if (kept > harmless_size && kept / most_expansion_ > counts_->input &&
      most_bytes_ == default_size_limit()) {
    throw Failure(fmt::format(
        "it unpacks to more than {} times its own size, which is the limit; if it is a real trace, "
        "give a size with --max-size, such as 20000",
        most_expansion_));
  }
}

Input held_to(const SizeLimit& limit, Input unpacked) {
  return metered(std::move(unpacked),
                 [&limit, total = std::uint64_t{0}](std::size_t got) mutable { limit.check(total += got); });
}

}  // namespace zonetrace::trace
