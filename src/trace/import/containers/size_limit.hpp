#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>

#include "trace/model/failure.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// How much one input may unpack to. The default size is more than many machines can hold, so it comes with a
/// limit on expansion, which stops a small file long before that. A size that the user chose stands alone.
class SizeLimit {
 public:
  SizeLimit(std::uint64_t most_bytes = LoadOptions().max_unpacked_bytes) : most_bytes_(most_bytes) {}

  std::uint64_t most_bytes() const { return most_bytes_; }

  /// So many more of the input's own bytes have been read. Copies share the count, across threads too.
  void count_input(std::uint64_t bytes) { counts_->input += bytes; }
  /// So many unpacked bytes took no memory, as a stack that was known already, and do not count as expansion.
  void count_not_kept(std::uint64_t bytes) { counts_->not_kept += bytes; }
  /// Compressors that look far back pack a real trace much tighter.
  void expect_tight_packing() { most_expansion_ = 1000; }

  void check(std::uint64_t unpacked_bytes) const {
    // So little does no harm, however it was packed.
    constexpr std::uint64_t harmless_size = 128 << 20;
    if (unpacked_bytes > most_bytes_) {
      throw Failure("it unpacks to more than the limit of " + std::to_string(most_bytes_ >> 20) +
                    " MiB; --max-size raises that");
    }
    const std::uint64_t kept = unpacked_bytes - std::min<std::uint64_t>(unpacked_bytes, counts_->not_kept);
    if (kept > harmless_size && kept / most_expansion_ > counts_->input &&
        most_bytes_ == LoadOptions().max_unpacked_bytes) {
      throw Failure("it unpacks to more than " + std::to_string(most_expansion_) +
                    " times its own size, which is the limit; if it is a real trace, give a size with "
                    "--max-size, such as 20000");
    }
  }

 private:
  struct Counts {
    std::atomic<std::uint64_t> input = 0;
    std::atomic<std::uint64_t> not_kept = 0;
  };

  std::uint64_t most_bytes_;
  std::uint64_t most_expansion_ = 200;
  std::shared_ptr<Counts> counts_ = std::make_shared<Counts>();
};

}  // namespace zonetrace::trace
