#include "zonetrace/save.hpp"

#include "runtime/files/atomic_file.hpp"
#include "runtime/files/output_checks.hpp"

namespace zonetrace {

Result<void> save_file(const std::string& path, const std::function<Result<void>(const TextSink&)>& produce,
                       const SaveOptions& options) {
  if (auto fits = files::check_ending(path, options.formats); !fits && !options.formats.empty()) return fits;
  for (const std::string& input : options.inputs) {
    if (auto spared = files::spare_input(path, input); !spared) return spared;
  }
  return files::write_in_pieces(path, produce);
}

}  // namespace zonetrace
