#include <algorithm>
#include <filesystem>

#include "zonetrace/batch.hpp"

namespace zonetrace {
namespace {

/// What cannot be listed or followed is added as it is, so that reading it reports the cause.
void add_files_under(const std::filesystem::path& folder, std::vector<std::filesystem::path>& ancestors,
                     std::vector<std::string>& found) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(folder, error);
  if (std::find(ancestors.begin(), ancestors.end(), real) != ancestors.end()) return;

  std::vector<std::filesystem::path> entries;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with('.')) entries.push_back(entry->path());
  }
  if (error) found.push_back(folder.string());
  std::sort(entries.begin(), entries.end());

  ancestors.push_back(real);
  for (const std::filesystem::path& entry : entries) {
    const std::filesystem::file_status status = std::filesystem::status(entry, error);
    if (is_directory(status)) {
      add_files_under(entry, ancestors, found);
    } else if (!is_other(status)) {  // a pipe would block the batch
      found.push_back(entry.string());
    }
  }
  ancestors.pop_back();
}

}  // namespace

Result<std::vector<std::string>> find_traces(const std::vector<std::string>& paths) {
  std::vector<std::string> found;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (path == "-" || !std::filesystem::is_directory(path, ignored)) {
      found.push_back(path);
      continue;
    }
    const std::size_t before = found.size();
    std::vector<std::filesystem::path> ancestors;
    add_files_under(path, ancestors, found);
    if (found.size() == before) return Error{path + ": this folder holds no files"};
  }
  return found;
}

}  // namespace zonetrace
