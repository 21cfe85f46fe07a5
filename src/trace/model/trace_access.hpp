#pragma once

#include <memory>

#include "zonetrace/trace.hpp"

// For the public functions that are no members of Trace.
namespace zonetrace::trace {

struct Access {
  static const std::shared_ptr<const Model>& model(const Trace& trace) { return trace.model_; }
  static const std::string& file(const Trace& trace) { return trace.file_; }
  static Trace wrap(std::shared_ptr<const Model> model, std::string file = {}) {
    return Trace(std::move(model), std::move(file));
  }
};

inline const std::shared_ptr<const Model>& model_of(const Trace& trace) { return Access::model(trace); }
inline Trace trace_of(std::shared_ptr<const Model> model) { return Access::wrap(std::move(model)); }

}  // namespace zonetrace::trace
