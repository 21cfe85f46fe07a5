#include "trace/import/containers/containers.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::size_t nesting_limit = 8;
constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

bool is_utf16(std::string_view head) { return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"); }

}  // namespace

Input unwrap(Input input, const MemberTest& is_trace, ContainerReport& report) {
  const auto may_hold_a_trace = [is_trace](std::string_view head) {
    return is_gzip(head) || is_utf16(head) || is_archive(head) || find_atrace_z(head) || is_trace(head);
  };
  const auto held_to_limit = [&report](Input content) {
    return metered(std::move(content), [&report, total = std::uint64_t{0}](std::size_t got) mutable {
      report.size_limit.check(total += got);
    });
  };
  input = metered(std::move(input), [&report](std::size_t got) { report.size_limit.count_input(got); });
  for (std::size_t depth = 0;; ++depth) {
    const std::string_view head = input->peek(head_size);
    if (std::max(depth, report.layers.size()) > nesting_limit)
      throw Failure("it is packed more than 8 times over, which is the limit");
    if (is_gzip(head) || is_zlib(head)) {
      report.layers.emplace_back(is_gzip(head) ? "gzip" : "zlib");
      input = held_to_limit(inflated(std::move(input), report));
    } else if (is_archive(head)) {
      input = held_to_limit(unpacked(std::move(input), may_hold_a_trace, report));
    } else if (is_utf16(head)) {
      report.resaved = true;
      input = from_utf16(std::move(input), report);
    } else if (const auto atrace = find_atrace_z(head)) {
      report.layers.emplace_back("atrace -z");
      input->skip(atrace->start);
      if (atrace->line_end != "\n") input = with_line_feeds(std::move(input), atrace->line_end);
      input = held_to_limit(inflated(std::move(input), report));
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

}  // namespace zonetrace::trace
