#pragma once

#include <cstdint>
#include <vector>

#include "trace/analysis/rows_by_key.hpp"

namespace zonetrace::trace {

/// The slices that tell what an app does as it starts.
class StartupMarkers {
 public:
  enum class Kind : std::uint8_t {
    other,
    // On the main thread.
    class_verification,
    dex,
    inflation,
    resources,
    native_library,
    class_definition,
    frame,
    // On any thread.
    draw,
    jit,
    gc,
    /// ART's word on how a package was compiled.
    compilation,
  };

  explicit StartupMarkers(const Model& model);

  Kind kind_of(RowId slice) const { return kinds_[model_.slices.name[slice]]; }
  /// That slice or the nearest around it that is of some kind; or `none`.
  RowId innermost_around(RowId slice) const;
  /// Those of a process that begin in `span`, and are of a kind for any thread.
  Rows begun_in(Upid upid, Interval span) const;

 private:
  const Model& model_;
  std::vector<Kind> kinds_;
  RowsByKey by_process_;
};

}  // namespace zonetrace::trace
