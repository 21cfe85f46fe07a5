#pragma once

#include <histedit.h>

#include <cerrno>
#include <clocale>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

namespace zonetrace::cli {

/// Reads lines from the terminal with libedit. The history lasts from run to run.
class LineEditor {
 public:
  enum class Outcome { line, interrupted, end };

  LineEditor() {
    std::setlocale(LC_CTYPE, "");
    // The prompt goes to stderr, so that results can be redirected.
    editor_.reset(el_init("zonetrace", stdin, stderr, stderr));
    if (!history_ || !editor_) throw std::bad_alloc();
    HistEvent event;
    history(history_.get(), &event, H_SETSIZE, 1000);
    history(history_.get(), &event, H_SETUNIQUE, 1);
    history(history_.get(), &event, H_LOAD, history_file().c_str());
    el_set(
        editor_.get(), EL_PROMPT, +[](EditLine*) { return current_prompt; });
    el_set(editor_.get(), EL_EDITOR, "emacs");
    el_set(editor_.get(), EL_SIGNAL, 1);
    el_set(editor_.get(), EL_HIST, history, history_.get());
    el_set(editor_.get(), EL_BIND, "^R", "em-inc-search-prev", nullptr);
  }

  Outcome read(const char* prompt, std::string& line) {
    current_prompt = const_cast<char*>(prompt);
    int size = 0;
    errno = 0;
    if (const char* typed = el_gets(editor_.get(), &size)) {
      line = typed;
      return Outcome::line;
    }
    const bool interrupted = size < 0 && errno == EINTR;
    std::fputc('\n', stderr);
    return interrupted ? Outcome::interrupted : Outcome::end;
  }

  /// History is a convenience: where it cannot be saved, the prompt works without.
  void remember(const std::string& entry) {
    HistEvent event;
    history(history_.get(), &event, H_ENTER, entry.c_str());
    std::error_code ignored;
    std::filesystem::create_directories(history_file().parent_path(), ignored);
    history(history_.get(), &event, H_SAVE, history_file().c_str());
  }

 private:
  static std::filesystem::path history_file() {
    if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state != '\0')
      return std::filesystem::path(state) / "zonetrace/history";
    const char* home = std::getenv("HOME");
    return home != nullptr ? std::filesystem::path(home) / ".local/state/zonetrace/history" : "";
  }

  std::unique_ptr<History, void (*)(History*)> history_{history_init(), history_end};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{nullptr, el_end};
  /// There is one terminal, and so one prompt.
  static inline char* current_prompt = nullptr;
};

}  // namespace zonetrace::cli
