#include "trace/record/trace_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "runtime/files/output_checks.hpp"
#include "runtime/text/escape.hpp"
#include "trace/model/failure.hpp"
#include "trace/record/packets.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::record {
namespace {

/// A recording that has no event in this much has none later.
constexpr std::size_t head_kept = 2 << 20;

/// Makes NAME.ending, or else NAME.ending-2 and so on. False, with errno, on failure.
process::Descriptor create_beside(const std::filesystem::path& file, std::string_view ending,
                                  mode_t permissions, std::filesystem::path& made) {
  for (int number = 1;; ++number) {
    made = fmt::format("{}.{}{}", file.string(), ending, number == 1 ? "" : fmt::format("-{}", number));
    process::Descriptor created(made, O_WRONLY | O_CREAT | O_EXCL, permissions);
    if (created || errno != EEXIST) return created;
  }
}

}  // namespace

TraceFile::TraceFile(const Request& request) : request_(request) {
  const std::filesystem::path& path = request.output;
  if (const auto spared = files::spare_read_only(path); !spared && path != "-")
    throw trace::Failure(spared.error().message);
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path, error);
  struct stat older = {};
  if (files::names_stdout(path.string())) {
    file_ = process::Descriptor(dup(STDOUT_FILENO));
  } else if (stat(path.c_str(), &older) != 0) {
    file_ = process::Descriptor(path, O_WRONLY | O_CREAT, 0666);
    // Through a symbolic link, this is the file that it names.
    if (file_) made_ = std::filesystem::canonical(path, error);
  } else if (!S_ISREG(older.st_mode) || real.empty()) {
    file_ = process::Descriptor(path, O_WRONLY | O_TRUNC);
  } else {
    older_ = std::filesystem::is_symlink(path, error) ? real : path;
    file_ = create_beside(older_, "new", older.st_mode & 0777, made_);
    if (!file_) fail(made_);
    fchmod(file_.number(), older.st_mode & 0777);
  }
  if (!file_) fail(path);
  is_terminal_ = isatty(file_.number()) != 0;
}

void TraceFile::abandon() {
  if (made_.empty()) return;
  if (head_.size() == head_kept || has_events()) {
    leave();
  } else {
    discard();
  }
}

void TraceFile::leave() {
  if (!made_.empty()) request_.tell("note", "what was recorded until then is in " + made_.string());
  made_.clear();
}

void TraceFile::discard() {
  if (!made_.empty()) unlink(made_.c_str());
  made_.clear();
}

void TraceFile::fail(const std::filesystem::path& path) {
  const std::string reason = std::strerror(errno);
  throw trace::Failure(
      fmt::format("cannot write {}: {}", path == "-" ? "standard output" : path.string(), reason));
}

void TraceFile::begin(Kind kind, const std::string& header, const std::string& annotations) {
  kind_ = kind;
  if (kind == Kind::protobuf && is_terminal_)
    throw trace::Failure("Perfetto's format is not text; name a file with -o", ErrorKind::bad_argument);
  if (kind == Kind::text && files::format_of_ending(request_.output.string()) == "perfetto") {
    throw trace::Failure(
        fmt::format("the ending of {} stands for Perfetto's format, and this recording is text; "
                    "name it .trace, and 'zonetrace convert' makes the other",
                    request_.output.string()),
        ErrorKind::bad_argument);
  }
  write(header);
  write_annotations("# zonetrace recording: begins\n" + annotations);
}

void TraceFile::mark_whole() { write_annotations("# zonetrace recording: ends\n"); }

void TraceFile::write_annotations(const std::string& lines) {
  write(kind_ == Kind::text ? lines : annotations_packet(lines));
}

void TraceFile::write(std::string_view bytes) {
  const std::string printable = is_terminal_ ? text::printable_lines(bytes) : "";
  if (is_terminal_) bytes = printable;
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t size = ::write(file_.number(), bytes.data() + done, bytes.size() - done);
    if (size < 0 && errno != EINTR) break;
    if (size > 0) done += static_cast<std::size_t>(size);
  }
  const int error = errno;
  const bool failed = done < bytes.size();
  if (failed && kind_ == Kind::text && !made_.empty()) {
    // Half a line could read as another name or number.
    const std::size_t lines = bytes.substr(0, done).rfind('\n') + 1;
    const off_t end = lseek(file_.number(), 0, SEEK_CUR) - static_cast<off_t>(done - lines);
    if (ftruncate(file_.number(), end) == 0) done = lines;
  }
  head_ += bytes.substr(0, std::min(done, head_kept - head_.size()));
  errno = error;
  if (failed) fail(request_.output);
}

std::optional<std::int64_t> TraceFile::position() const {
  const off_t at = lseek(file_.number(), 0, SEEK_CUR);
  return at < 0 ? std::nullopt : std::optional<std::int64_t>(at);
}

bool TraceFile::has_events() const {
  const auto head = Trace::from_bytes(head_, {.threads = 1});
  if (!head) return false;
  // atrace writes these markers itself, whatever else it catches (AOSP's atrace.cpp, writeClockSyncMarker).
  const auto rows = head->query("select 1 from event where args not like '%trace_event_clock_sync%' limit 1");
  return rows && !rows->empty();
}

void TraceFile::sync() const {
  // Over a network, a full disk may show only now.
  if (!made_.empty() && fsync(file_.number()) != 0 && errno != EINVAL) fail(request_.output);
}

void TraceFile::save(Outcome& outcome) {
  sync();
  const bool failed = !outcome.command_failure.empty();
  outcome.saved_to = request_.output;
  if (!older_.empty() && failed && outcome.length < std::chrono::seconds(1)) {
    outcome.saved_to = made_;
    request_.tell("note", "the command failed at once, so " + older_.string() + " stays as it was");
  } else if (!older_.empty()) {
    // A program that is slow to start may have failed from a typo too.
    if (std::filesystem::path kept; failed && access(older_.c_str(), F_OK) == 0) {
      if (!create_beside(older_, "old", 0600, kept) || std::rename(older_.c_str(), kept.c_str()) != 0)
        fail(kept);
      request_.tell("note", "the command failed, so the older file is kept as " + kept.string());
    }
    if (std::rename(made_.c_str(), older_.c_str()) != 0) fail(older_);
  }
  made_.clear();
}

}  // namespace zonetrace::record
