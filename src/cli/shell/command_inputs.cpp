#include "cli/shell/command_inputs.hpp"

#include <algorithm>
#include <fstream>

#include "runtime/files/open_file.hpp"
#include "runtime/files/output_checks.hpp"

namespace zonetrace::cli {
namespace {

/// The word itself, and what may be a file within it: `-fFILE`, `--level=FILE`, `@FILE`, a line for a shell.
std::vector<std::string_view> possible_files_in(std::string_view word) {
  std::vector<std::string_view> names{word};
  if (word.size() > 2 && word[0] == '-') names.push_back(word.substr(2));
  // A name may hold blanks, so the text is first split without them.
  for (const std::string_view separators : {"='\"", "='\"@,:;&|<>() \t\n"}) {
    for (std::string_view rest = word; !rest.empty();) {
      const std::size_t size = std::min(rest.find_first_of(separators), rest.size());
      names.push_back(rest.substr(0, size));
      rest.remove_prefix(std::min(size + 1, rest.size()));
    }
  }
  return names;
}

/// By its first bytes, because some file systems call every file executable.
bool is_program(const std::filesystem::path& file) {
  std::string head(4, '\0');
  std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head));
  return head == "\177ELF" || head.starts_with("#!") || head.starts_with("MZ") || head == "\xcf\xfa\xed\xfe";
}

}  // namespace

Result<void> spare_command_inputs(const std::filesystem::path& output,
                                  const std::vector<std::string>& command) {
  std::error_code ignored;
  if (command.empty() || !std::filesystem::is_regular_file(output, ignored)) return {};
  const auto refusal = [&](const char* what) {
    return Error{
        files::utf8_name(output) + " is " + what + ", and would be overwritten; write to another file",
        ErrorKind::bad_argument};
  };
  if (is_program(output)) return refusal("a program");
  if (!files::spare_input(output, files::lasting_path("-"))) return refusal("the command's input");
  for (const std::string& word : command) {
    for (const std::string_view name : possible_files_in(word)) {
      if (!files::spare_input(output, files::utf8_path(name))) return refusal("named in the command");
    }
  }
  return {};
}

}  // namespace zonetrace::cli
