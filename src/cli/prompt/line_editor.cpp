#include "cli/prompt/line_editor.hpp"

#include <cerrno>
#include <clocale>
#include <cstdlib>
#include <new>

namespace zonetrace::cli {
namespace {

std::filesystem::path history_file() {
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state != '\0') {
    return std::filesystem::path(state) / "zonetrace/history";
  }
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::filesystem::path(home) / ".local/state/zonetrace/history" : "";
}

EditLine* start_editing() {
  std::setlocale(LC_CTYPE, "");
  // The prompt goes to stderr, so that results can be redirected.
  return el_init("zonetrace", stdin, stderr, stderr);
}

}  // namespace

LineEditor::LineEditor()
    : history_(history_init(), history_end), editor_(start_editing(), el_end), history_path_(history_file()) {
  if (!history_ || !editor_) throw std::bad_alloc();
  HistEvent event;
  history(history_.get(), &event, H_SETSIZE, 1000);
  history(history_.get(), &event, H_SETUNIQUE, 1);
  history(history_.get(), &event, H_LOAD, history_path_.c_str());
  el_set(editor_.get(), EL_CLIENTDATA, this);
  el_set(editor_.get(), EL_PROMPT, prompt_of);
  el_set(editor_.get(), EL_EDITOR, "emacs");
  el_set(editor_.get(), EL_SIGNAL, 1);
  el_set(editor_.get(), EL_HIST, history, history_.get());
  el_set(editor_.get(), EL_BIND, "^R", "em-inc-search-prev", nullptr);
}

char* LineEditor::prompt_of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return static_cast<LineEditor*>(self)->prompt_.data();
}

LineEditor::Outcome LineEditor::read(const char* prompt, std::string& line) {
  prompt_ = prompt;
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

// History is a convenience: where it cannot be saved, the prompt works without.
void LineEditor::remember(const std::string& entry) {
  HistEvent event;
  history(history_.get(), &event, H_ENTER, entry.c_str());
  std::error_code ignored;
  std::filesystem::create_directories(history_path_.parent_path(), ignored);
  history(history_.get(), &event, H_SAVE, history_path_.c_str());
}

}  // namespace zonetrace::cli
