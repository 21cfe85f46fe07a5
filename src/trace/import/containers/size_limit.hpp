#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace zonetrace::trace {

/// How much one input may unpack to. The default size is more than many machines can hold, so it comes with a
/// limit on expansion, which stops a small file long before that. A size that the user chose stands alone.
class SizeLimit {
 public:
  SizeLimit();
  SizeLimit(std::uint64_t most_bytes);

  std::uint64_t most_bytes() const { return most_bytes_; }

  /// So many more of the input's own bytes have been read. Copies share the count, across threads too.
  void count_input(std::uint64_t bytes) { counts_->input += bytes; }
  /// So many unpacked bytes took no memory, as a stack that was known already, and do not count as expansion.
  void count_not_kept(std::uint64_t bytes) { counts_->not_kept += bytes; }
  /// Compressors that look far back pack a real trace much tighter.
  void expect_tight_packing() { most_expansion_ = 1000; }

  /// Throws the Failure that names the limit and its flag.
  void check(std::uint64_t unpacked_bytes) const;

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
