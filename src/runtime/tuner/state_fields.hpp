#pragma once

#include <string_view>
#include <type_traits>

#include "runtime/tuner/state.hpp"

// The plain members of the saved state, listed once for the writer and the reader.
namespace zonetrace::tuning {

constexpr std::string_view state_format = "zonetrace-tuner";
constexpr int state_version = 1;

/// A number that may be below 0.
template <class Number>
struct Signed {
  Number& number;
};

void for_fields_of_tuner(auto& state, auto field) {
  field("name", state.name);
  field("device", state.device);
  field("tag", state.tag);
  field("cost", state.cost);
  field("measured", state.measured);
  field("per_unit", state.per_unit);
  field("limit", state.limit);
}

void for_fields_of_context(auto& context, auto field) {
  field("key", context.name.key);
  field("size_bits", context.name.size_bits);
  field("core_class", context.name.core_class);
  field("overflow", context.name.overflow);
  field("runs", context.runs);
  field("switches", context.switches);
  field("shifts", context.shifts);
  field("explored", context.explored);
  field("offset", context.offset);
  field("over", context.over);
  field("margin", context.margin);
  field("power", context.power);
}

void for_fields_of_option(auto& option, auto field) {
  field("runs", option.runs);
  field("cost", Signed<std::remove_reference_t<decltype((option.cost))>>{option.cost});
  field("weight", option.weight);
  field("noise", option.noise);
  field("samples", option.samples);
  field("spikes", option.spikes);
  field("excess", Signed<std::remove_reference_t<decltype((option.excess))>>{option.excess});
}

}  // namespace zonetrace::tuning
