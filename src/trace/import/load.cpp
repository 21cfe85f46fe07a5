#include "trace/import/load.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/text/quantities.hpp"
#include "table/thread_count.hpp"
#include "trace/import/containers/containers.hpp"
#include "trace/import/gaps/gaps.hpp"
#include "trace/import/logcat/logcat_lines.hpp"
#include "trace/import/text/line_layout.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

MemberKind kind_of_member(std::string_view name, std::string_view head) {
  // A bugreport holds the vendor's dumps and copies of the phone's files, some of them packed.
  const bool is_a_dump =
      name.starts_with("dumpstate_board") || (name.starts_with("FS/") && !contains(name, "trace"));
  if (is_gzip(head) || is_utf16(head) || is_archive(head) || find_atrace_z(head))
    return is_a_dump ? MemberKind::other : MemberKind::trace;
  const Format* format = find_format(head);
  if (format == &logcat_format) return MemberKind::log;
  if (format == &bugreport_format) return MemberKind::bugreport;
  // Any JSON goes to Chrome's reader, to be refused by name, but an archive may hold a trace after it.
  if (format == &chrome_json_format && !contains(head, "raceEvents\"") && !contains(head, "\"ph\""))
    return MemberKind::other;
  return format != nullptr ? MemberKind::trace : MemberKind::other;
}

bool ends_lines_with_returns(std::string_view head) {
  return std::count(head.begin(), head.end(), '\r') > 1 && !contains(trim_back(head), "\n") &&
         head.find('\0') == npos;
}

/// A name may hold a no-break space or a colour code, so they count only where they spoil a line.
/// grep's colours, which end in `ESC [ K`, would spoil it unnoticed.
bool is_decorated(std::string_view head) {
  if (head.find('\0') != npos || (!contains(head, "\x1b[") && !contains(head, "\xc2\xa0"))) return false;
  while (!head.empty()) {
    const std::string_view line = take_until(head, '\n');
    if (contains(line, "m\x1b[K") || trim_front(line).starts_with("\xc2\xa0")) return true;
    if ((contains(line, "\x1b[") || contains(line, "\xc2\xa0")) && !read_line_head(line) &&
        !logcat::read_line(line))
      return true;
  }
  return false;
}

/// Throws a Failure that says what this is instead of a trace, unless it is text of no known kind.
void refuse_other_format(std::string_view head) {
  if (head.starts_with("PERFILE2"))
    throw Failure("this is a perf.data file; 'perf script' prints it as text, which opens");
  constexpr std::pair<std::string_view, std::string_view> magic[] = {
      {"\177ELF", "a program"},
      {"\x89PNG", "a PNG image"},
      {"\xff\xd8\xff", "a JPEG image"},
      {"%PDF", "a PDF document"},
      {"SQLite format", "a database"},
      {"7z\xbc\xaf", "a 7-Zip archive"},
      {"Rar!", "a RAR archive"},
      {"PK\5\6", "an empty zip file"},
      {"{\\rtf", "rich text; save it as plain text"},
  };
  for (const auto& [start, what] : magic) {
    if (head.starts_with(start)) throw NoTrace("this is no trace, but " + std::string(what));
  }
  if (head.find('\0') == npos) return;
  const bool wide = head.size() >= 4 && (head[0] == 0) != (head[1] == 0) &&
                    (head[2] == 0) == (head[0] == 0) && (head[3] == 0) == (head[1] == 0);
  if (wide) throw Failure("this looks like UTF-16 with no byte order mark; save it as UTF-8");
  throw NoTrace("this is no trace, but binary data of an unknown kind");
}

/// It also undoes what an editor, a terminal or a browser did to lines of text.
const Format& choose_format(Input& input, ContainerReport& containers) {
  if (ends_lines_with_returns(input->peek(head_size))) {
    containers.resaved = true;
    input = with_line_feeds(std::move(input), "\r");
  }
  const std::string_view head = input->peek(head_size);
  const Format* format = find_format(head);
  if (format == nullptr) refuse_other_format(head);
  if ((format == nullptr || format->is_lines) && is_decorated(head)) {
    containers.resaved = true;
    input = without_decoration(std::move(input));
    format = find_format(input->peek(head_size));
  }
  // Its first event may lie further on, and its reader can best say what else the text is.
  return format != nullptr ? *format : ftrace_text_format;
}

}  // namespace

void report_containers(const ContainerReport& containers, Model& model) {
  model.add_fact("container", fmt::format("{}", fmt::join(containers.layers, ", ")));
  model.add_fact("member", containers.member);

  const auto traces = std::ssize(containers.other_traces);
  model.add_diagnostic({"other_traces", traces, Harm::answers_may_be_wrong,
                        fmt::format("the archive holds {}; this is {}, and --member picks another: {}",
                                    text::format_count(traces + 1, "trace"), containers.member,
                                    list_members(containers.other_traces))});
  model.add_diagnostic(
      {"skipped_logs", std::ssize(containers.skipped_logs), Harm::harmless,
       "the archive also holds a log, which --member picks: " + list_members(containers.skipped_logs)});
  std::vector<std::string> skipped = containers.skipped_members;
  skipped.insert(skipped.end(), containers.other_traces.begin(), containers.other_traces.end());
  model.add_diagnostic(
      {"skipped_members", std::ssize(skipped), Harm::harmless,
       fmt::format("the file also holds {}, not read: {}",
                   text::format_count(std::ssize(skipped), "other part"), list_members(skipped))});
}

void forget_other_members(Model& model) {
  std::erase_if(model.diagnostics, [](const Diagnostic& one) {
    return one.name == "other_traces" || one.name == "skipped_logs" || one.name == "skipped_members";
  });
}

Input unwrap(Input input, ContainerReport& report) {
  constexpr std::size_t nesting_limit = 8;
  constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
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
      input = held_to_limit(unpacked(std::move(input), kind_of_member, report));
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

const Format* find_format(std::string_view head) {
#define ZT_FORMAT(name) \
  if ((name).recognises(head)) return &(name);
#include "trace/import/common/formats.inc"
#undef ZT_FORMAT
  return nullptr;
}

std::unique_ptr<Model> load_model(Input input, const std::shared_ptr<const InputFile>& file,
                                  const LoadOptions& options, std::size_t window_size) {
  ContainerReport containers{.wanted_member = options.member, .size_limit = options.max_unpacked_bytes};
  return read_model(unwrap(std::move(input), containers), containers, file, options, window_size);
}

std::unique_ptr<Model> read_model(Input input, ContainerReport& containers,
                                  const std::shared_ptr<const InputFile>& file, const LoadOptions& options,
                                  std::size_t window_size) {
  const Format& format = choose_format(input, containers);
  const bool in_place = file && file->size() && containers.layers.empty() && !containers.resaved;
  // Its reader goes past the stream, which would do the counting.
  if (in_place && &format == &trace_dat_format) containers.size_limit.count_input(*file->size());

  const auto progress = [&](std::uint64_t bytes) {
    if (options.cancelled && options.cancelled()) throw Failure("the load was cancelled");
    if (!options.progress) return;
    if (!file) return options.progress(bytes, std::nullopt);
    options.progress(std::max(in_place ? bytes : 0, file->position()), file->size());
  };
  const std::size_t threads = table::thread_count(options.threads);
  const std::size_t workers = options.threads != 0 ? threads : std::min(threads, most_useful_workers);
  const ReadSettings settings{workers, window_size, containers.size_limit, progress};
  std::unique_ptr<Model> model =
      format.read({std::move(input), in_place ? file : nullptr, containers, settings});
  settle_gaps(*model);
  if (file) file->check_unchanged();
  report_containers(containers, *model);
  return model;
}

Result<std::string> read_text_file(const std::string& path, std::size_t size_limit) {
  const auto read = [&] {
    ContainerReport report;
    std::string text =
        unwrap(stream_of(std::make_shared<InputFile>(path)), report)->read_all(size_limit, "it");
    if (!report.cut.empty()) throw Failure(report.cut);
    return text;
  };
  return without_throwing<std::string>(read, shown_name(path) + ": ");
}

}  // namespace zonetrace::trace
