#pragma once

#include <string>
#include <string_view>

#include "runtime/cpu/source/source.hpp"

// Plain ustar, for dumps. The probe is one static file, and has no libarchive.
namespace zonetrace::cpu {

struct Tar {
  FileMap files;
  /// Hard and symbolic ones, each with its target as a path from the archive's top.
  FileMap links;
};

bool is_tar(std::string_view bytes);
Result<Tar> read_tar(std::string_view bytes);
/// Puts the files under `folder`. One whose path is too long for the format is left out.
std::string write_tar(const FileMap& files, std::string_view folder);

}  // namespace zonetrace::cpu
