#pragma once

#include <histedit.h>

#include <filesystem>
#include <memory>
#include <string>

namespace zonetrace::cli {

/// Reads lines from the terminal with libedit. The history lasts from run to run.
class LineEditor {
 public:
  enum class Outcome { line, interrupted, end };

  LineEditor();

  Outcome read(const char* prompt, std::string& line);
  void remember(const std::string& entry);

 private:
  static char* prompt_of(EditLine* editor);

  std::unique_ptr<History, void (*)(History*)> history_;
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_;
  std::filesystem::path history_path_;
  std::string prompt_;
};

}  // namespace zonetrace::cli
