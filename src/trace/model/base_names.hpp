#pragma once

#include <string>
#include <vector>

#include "trace/model/model.hpp"
#include "trace/model/names.hpp"

namespace zonetrace::trace {

/// The base names of a model's slices, each worked out once and numbered in the order of its first slice.
class BaseNames {
 public:
  explicit BaseNames(const Model& model) : model_(model), ids_(model.strings.size(), none) {
    std::string scratch;
    for (std::size_t slice = 0; slice < model.slices.name.size(); ++slice) {
      const StringId name = model.slices.name[slice];
      if (ids_[name] == none) ids_[name] = names_.intern(base_name(model.strings[name], scratch));
    }
  }

  /// `none` for `none`.
  std::uint32_t id_of(RowId slice) const { return slice == none ? none : ids_[model_.slices.name[slice]]; }
  std::string_view operator[](std::uint32_t id) const { return names_[id]; }
  std::string_view of(RowId slice) const { return names_[id_of(slice)]; }

 private:
  const Model& model_;
  StringPool names_;
  /// By a slice's name.
  std::vector<std::uint32_t> ids_;
};

}  // namespace zonetrace::trace
