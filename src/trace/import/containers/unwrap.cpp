#include "trace/import/containers/unwrap.hpp"

#include <algorithm>

#include "trace/import/containers/containers.hpp"
#include "trace/import/containers/other_formats.hpp"
#include "trace/import/line_layout.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t nesting_limit = 8;
constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

bool is_gzip(std::string_view head) { return head.starts_with("\x1f\x8b"); }
bool is_utf16(std::string_view head) { return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"); }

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

/// A name may hold a no-break space or a colour code, so they count only where they spoil a line.
/// grep's colours, which end in `ESC [ K`, would spoil it unnoticed.
bool is_decorated(std::string_view head) {
  if (contains(head, "\0"sv) || (!contains(head, "\x1b[") && !contains(head, "\xc2\xa0"))) return false;
  while (!head.empty()) {
    const std::string_view line = take_until(head, '\n');
    if (contains(line, "m\x1b[K") || trim_front(line).starts_with("\xc2\xa0")) return true;
    if ((contains(line, "\x1b[") || contains(line, "\xc2\xa0")) && !read_line_head(line)) return true;
  }
  return false;
}

bool may_be_a_trace(std::string_view head) {
  if (is_gzip(head) || is_utf16(head) || is_archive(head) || find_atrace_z(head)) return true;
  if (chrome_json_format.recognises(head)) return contains(head, "raceEvents\"") || contains(head, "\"ph\"");
  return is_html(head) || find_event_line(head) != npos || whole_file_format(head) != nullptr ||
         text_format(head) != nullptr;
}

bool ends_lines_with_returns(std::string_view head) {
  return std::count(head.begin(), head.end(), '\r') > 1 && !contains(trim_back(head), "\n");
}

}  // namespace

Input unwrap(Input input, ContainerReport& report) {
  input = counted_as_input(std::move(input), report.size_limit);
  for (std::size_t depth = 0;; ++depth) {
    const std::string_view head = input->peek(head_size);
    if (std::max(depth, report.layers.size()) > nesting_limit)
      throw Failure("it is packed more than 8 times over, which is the limit");
    if (is_gzip(head) || is_zlib(head)) {
      report.layers.emplace_back(is_gzip(head) ? "gzip" : "zlib");
      input = inflated(std::move(input), report);
    } else if (is_archive(head)) {
      input = unpacked(std::move(input), may_be_a_trace, report);
    } else if (is_utf16(head)) {
      report.resaved = true;
      input = from_utf16(std::move(input), report);
    } else if (const auto atrace = find_atrace_z(head)) {
      report.layers.emplace_back("atrace -z");
      input->skip(atrace->start);
      if (atrace->line_end != "\n") input = with_line_feeds(std::move(input), std::string(atrace->line_end));
      input = inflated(std::move(input), report);
    } else if (head.starts_with(utf8_mark)) {
      report.resaved = true;
      input->skip(utf8_mark.size());
    } else if (report.wanted_member.empty() || report.found_wanted_member || !report.cut.empty()) {
      return input;
    } else {
      throw Failure(report.member.empty()
                        ? "--member picks a trace from a zip or tar archive, and this is none"
                        : "--member names a file within " + report.member + ", which is no archive",
                    ErrorKind::bad_argument);
    }
  }
}

Input plain_text(Input input, ContainerReport& report) {
  if (!contains(input->peek(head_size), "\0"sv) && ends_lines_with_returns(input->peek(head_size))) {
    report.resaved = true;
    input = with_line_feeds(std::move(input), "\r");
  }
  const std::string_view head = input->peek(head_size);
  if (is_html(head)) {
    report.layers.emplace_back("systrace HTML");
    return systrace_html_text(std::move(input), report);
  }
  if (find_event_line(head) == npos && text_format(head) == nullptr) refuse_other_format(head);
  if (!is_decorated(head)) return input;
  report.resaved = true;
  return without_decoration(std::move(input));
}

}  // namespace zonetrace::trace
