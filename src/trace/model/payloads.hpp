#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "zonetrace/result.hpp"

namespace zonetrace::trace {

/// Where an event's payload lies in the trace's text.
class PayloadRef {
 public:
  static constexpr unsigned size_bits = 20;

  PayloadRef() = default;
  PayloadRef(std::uint64_t offset, std::size_t size) : bits_(offset << size_bits | size) {}

  std::uint64_t offset() const { return bits_ >> size_bits; }
  std::size_t size() const { return bits_ & ((1U << size_bits) - 1); }

 private:
  std::uint64_t bits_;
};

/// Payloads are most of a trace and are seldom asked for, so they are fetched on demand.
class Payloads {
 public:
  virtual ~Payloads() = default;
  /// Safe from any thread. Empty if the text can no longer be read; status() then says why.
  virtual std::optional<std::string_view> read(PayloadRef payload, std::string& scratch) const = 0;
  virtual Result<void> status() const = 0;
};

}  // namespace zonetrace::trace
