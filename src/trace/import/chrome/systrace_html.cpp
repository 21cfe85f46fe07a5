#include <algorithm>

#include "trace/import/chrome/chrome_reader.hpp"
#include "trace/import/chrome/json.hpp"
#include "trace/import/text/line_layout.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

// The page of Android's systrace: Chrome's trace viewer, and blocks of kernel text and of JSON.
namespace zonetrace::trace {
namespace chrome {
namespace {

constexpr std::string_view script_end = "</script";
constexpr std::string_view old_data_start = "var linuxPerfData";
/// Whatever starts within a piece can be looked at this far.
constexpr std::size_t lookahead = 4 << 10;

/// A tag at the start of a line, before any event: `<idle>-0` starts with `<` too.
bool is_html(std::string_view head) {
  for (std::string_view rest = head.substr(0, find_event_line(head)); !rest.empty();) {
    const std::string_view line = trim_front(take_until(rest, '\n'));
    for (const std::string_view tag :
         {"<!doctype html", "<html", "<head", "<body", "<script", "<!-- begin trace"}) {
      if (starts_with_any_case(line, tag)) return true;
    }
  }
  return false;
}

std::size_t find_script_end(std::string_view text, std::size_t from = 0) {
  for (std::size_t at = text.find('<', from); at != npos; at = text.find('<', at + 1)) {
    if (starts_with_any_case(text.substr(at), script_end)) return at;
  }
  return npos;
}

/// systrace escapes nothing (catapult's output_generator.py, GenerateHTMLOutput), so a marker may hold
/// `</script>`. The real end has no event on the next line.
bool more_events_follow(std::string_view text) {
  take_until(text, '\n');
  text = trim_front(text);
  return !text.starts_with("<script") && find_event_line(take_until(text, '\n')) != npos;
}

/// Where the data starts, if this script assigns it at the start of a line, as the first systrace.py did
/// (html_prefix). The viewer only mentions the name.
std::size_t find_old_data(std::string_view script) {
  for (std::size_t at = script.find(old_data_start); at != npos; at = script.find(old_data_start, at + 1)) {
    const std::size_t before = script.substr(0, at).find_last_not_of(" \t");
    if (before != npos && script[before] != '\n') continue;
    std::string_view rest = trim_front(script.substr(at + old_data_start.size()));
    if (!skip_prefix(rest, "=")) continue;
    rest = trim_front(rest);
    if (skip_prefix(rest, "\"")) return script.size() - rest.size();
  }
  return npos;
}

/// Gives the page's text. Other lines become blank, so that line numbers are those of the file.
class SystracePage {
 public:
  SystracePage(Input input, ContainerReport& report, ChromeTrace& json_events)
      : input_(std::move(input)), report_(report), json_events_(json_events) {}

  bool produce(std::string& out) {
    const std::string_view text = input_->peek(input_piece_size);
    if (text.empty()) return finish(out);
    const std::size_t limit = text.size() < input_piece_size ? text.size() : text.size() - lookahead;
    input_->skip((this->*place_)(text, limit, out));
    return true;
  }

 private:
  /// Each handles what starts before `limit`, up to the next change of place, and says how many bytes that
  /// was.
  using Place = std::size_t (SystracePage::*)(std::string_view text, std::size_t limit, std::string& out);

  std::size_t in_page(std::string_view text, std::size_t limit, std::string& out) {
    const std::size_t start = find_any_case(text, "<script");
    if (start >= limit) return blank(text.substr(0, limit), out);
    const std::size_t end = std::min(text.find('>', start), text.size() - 1) + 1;
    const bool holds_data = find_any_case(text.substr(start, end - start), "trace-data") != npos;
    place_ = holds_data ? &SystracePage::in_block_start : &SystracePage::in_script;
    return blank(text.substr(0, end), out);
  }

  std::size_t in_script(std::string_view text, std::size_t limit, std::string& out) {
    const std::size_t end = find_script_end(text);
    if (const std::size_t data = find_old_data(text.substr(0, end)); data != npos) {
      place_ = &SystracePage::in_old_data;
      has_data_ = true;
      return blank(text.substr(0, data), out);
    }
    if (end < limit) place_ = &SystracePage::in_page;
    return blank(text.substr(0, std::min(end, limit)), out);
  }

  std::size_t in_block_start(std::string_view text, std::size_t /*limit*/, std::string& /*out*/) {
    text = trim_front(text);
    has_data_ = true;
    place_ = text.starts_with('{') || text.starts_with("[{") ? &SystracePage::in_json_block
             : text.starts_with("CGROUP DUMP")               ? &SystracePage::in_script
                                                             : &SystracePage::in_text_block;
    return 0;
  }

  std::size_t in_text_block(std::string_view text, std::size_t limit, std::string& out) {
    std::size_t end = find_script_end(text);
    while (end < limit && more_events_follow(text.substr(end))) end = find_script_end(text, end + 1);
    out += text.substr(0, std::min(end, limit));
    if (end < limit) close_block(out);
    return std::min(end, limit);
  }

  std::size_t in_json_block(std::string_view text, std::size_t limit, std::string& out) {
    const std::size_t end = std::min(find_script_end(text), limit);
    json_ += text.substr(0, end);
    if (json_.size() > json_size_limit) throw Failure("a JSON block is larger than the limit of 4 GiB");
    blank(text.substr(0, end), out);
    if (end < limit) close_json(out);
    return end;
  }

  // A block beside the kernel text that cannot be read must not cost the kernel text.
  void close_json(std::string& out) {
    try {
      // The page has been held to the limits already.
      const ReadSettings settings{.size_limit = json_size_limit};
      const Input block = std::make_shared<PeekStream>(std::exchange(json_, {}));
      for (const std::string& piece : read_document({block, nullptr, report_, settings}, json_events_))
        out += piece;
    } catch (const Failure&) {
      report_.skipped_members.emplace_back("a JSON block that is not valid");
    }
    close_block(out);
  }

  std::size_t in_old_data(std::string_view text, std::size_t limit, std::string& out) {
    std::size_t at = 0;
    while (at < limit) {
      const auto* special = std::find_if(text.begin() + at, text.begin() + limit,
                                         [](char c) { return c == '\\' || c == '"' || c == '<'; });
      out.append(text.begin() + at, special);
      at = static_cast<std::size_t>(special - text.begin());
      if (at == limit) break;
      const std::string_view rest = text.substr(at);
      if ((rest.starts_with("\";") || starts_with_any_case(rest, script_end)) && !more_events_follow(rest)) {
        close_block(out);
        break;
      }
      at += append_unescaped(rest, out);
    }
    return at;
  }

  static std::size_t append_unescaped(std::string_view text, std::string& out) {
    std::string_view rest = text;
    const bool line_end = skip_prefix(rest, "\\n");
    const std::size_t after_returns = rest.starts_with('\\') ? rest.find_first_not_of('\r', 1) : npos;
    const bool continues = after_returns != npos && rest[after_returns] == '\n';
    if (line_end || continues) {
      out += '\n';
      return text.size() - rest.size() + (continues ? after_returns + 1 : 0);
    }
    const bool escape = text.size() > 1 && text[0] == '\\' && contains("\\\"'/r", text.substr(1, 1));
    out += !escape ? text[0] : text[1] == 'r' ? '\r' : text[1];
    return escape ? 2 : 1;
  }

  /// The last line may share its line with the closing tag, as GenerateHTMLOutput adds no line feed.
  void close_block(std::string& out) {
    out += '\n';
    line_ends_ahead_ = 1;
    place_ = &SystracePage::in_page;
  }

  std::size_t blank(std::string_view skipped, std::string& out) {
    const auto lines = static_cast<std::size_t>(std::count(skipped.begin(), skipped.end(), '\n'));
    const std::size_t already_sent = std::min(lines, line_ends_ahead_);
    line_ends_ahead_ -= already_sent;
    out.append(lines - already_sent, '\n');
    return skipped.size();
  }

  bool finish(std::string& out) {
    if (!has_data_) throw Failure("it is an HTML page with no systrace data in it");
    if (place_ == &SystracePage::in_page || place_ == &SystracePage::in_script) return false;
    if (place_ == &SystracePage::in_json_block) close_json(out);
    if (report_.cut.empty()) report_.cut = "the page stops inside its data";
    return false;
  }

  Input input_;
  ContainerReport& report_;
  ChromeTrace& json_events_;
  Place place_ = &SystracePage::in_page;
  bool has_data_ = false;
  std::size_t line_ends_ahead_ = 0;
  std::string json_;
};

std::unique_ptr<Model> read_systrace_page(TraceBytes bytes) {
  bytes.containers.layers.emplace_back("systrace HTML");
  ChromeTrace json_events;
  SystracePage page(bytes.stream, bytes.containers, json_events);
  bytes.stream = stream_of_pieces([&page](std::string& out) { return page.produce(out); });
  bytes.plain_file = nullptr;
  for (const Format* lines : {&function_graph_format, &perf_script_format}) {
    if (lines->recognises(bytes.stream->peek(head_size))) return lines->read(bytes);
  }
  return std::move(json_events).with_kernel_text(bytes);
}

}  // namespace
}  // namespace chrome

const Format systrace_html_format{chrome::is_html, chrome::read_systrace_page};

}  // namespace zonetrace::trace
