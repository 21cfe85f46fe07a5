#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <exception>

#include "trace/import/containers/containers.hpp"
#include "trace/import/containers/other_formats.hpp"
#include "trace/model/name_pattern.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

class ArchiveStream final : public PieceStream {
 public:
  ArchiveStream(Input input, MemberTest is_trace, ContainerReport& report)
      : input_(std::move(input)),
        is_trace_(std::move(is_trace)),
        report_(report),
        pattern_(report.found_wanted_member ? "" : report.wanted_member),
        outer_name_(report.member.empty() ? "" : report.member + '/') {
    if (!archive_) throw std::bad_alloc();
  }

 private:
  bool produce(std::string& out) override {
    if (!std::exchange(opened_, true)) return open_wanted_member(out);
    if (read_piece(out)) return true;
    for (std::string head; next_member(head);) pass_over(head);
    return false;
  }

  bool open_wanted_member(std::string& out) {
    archive* const reader = archive_.get();
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_lz4(reader);
    archive_read_support_format_zip_streamable(reader);
    archive_read_support_format_tar(reader);
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    if (!succeeded(archive_read_open(reader, this, nullptr, feed, nullptr))) return false;

    std::vector<std::string> passed;
    while (next_member(out)) {
      if (archive_format(reader) == ARCHIVE_FORMAT_RAW) return true;
      if (is_wanted(out)) {
        report_.member = member_;
        report_.found_wanted_member = report_.found_wanted_member || name_matches();
        return true;
      }
      pass_over(out);
      passed.push_back(member_);
    }
    out.clear();
    if (!report_.cut.empty() || passed.empty()) return false;
    if (pattern_.text().empty()) throw NoTrace("the archive holds no trace, only " + list_members(passed));
    throw Failure(fmt::format("no trace in the archive matches --member '{}'; it holds {}", pattern_.text(),
                              list_members(passed)),
                  ErrorKind::bad_argument);
  }

  /// By its whole name, or by the name without its folders.
  bool name_matches() const {
    return pattern_.matches(member_) || pattern_.matches(member_.substr(member_.rfind('/') + 1));
  }

  bool is_wanted(std::string_view head) const {
    const std::string& typed = pattern_.text();
    if (typed.empty() || typed.starts_with(member_ + '/')) return is_trace_(head);
    // A member that is named in full is read whatever it holds: a saved profile, or damage to be named.
    return name_matches() && (typed.find('*') == std::string::npos || is_trace_(head));
  }

  void pass_over(std::string_view head) {
    if (!is_trace_(head)) {
      report_.skipped_members.push_back(member_);
    } else if (is_wanted(head)) {
      report_.other_traces.push_back(member_);
    }
  }

  /// Goes on to the next file, and sets `head` to its first bytes.
  bool next_member(std::string& head) {
    head.clear();
    for (archive_entry* entry = nullptr; report_.cut.empty();) {
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF || !succeeded(status)) break;
      const char* path = archive_entry_pathname(entry);
      std::string_view name = path != nullptr ? path : "a file with no readable name";
      skip_prefix(name, "./");
      if (archive_entry_filetype(entry) != AE_IFREG || name.starts_with("__MACOSX/")) continue;
      member_ = outer_name_ + std::string(name);
      while (head.size() < input_piece_size && read_piece(head)) {
      }
      return true;
    }
    return false;
  }

  bool read_piece(std::string& out) {
    const void* bytes = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    if (!report_.cut.empty()) return false;
    const int status = archive_read_data_block(archive_.get(), &bytes, &size, &offset);
    // While reading data, a warning is a wrong checksum.
    if (status == ARCHIVE_EOF || !succeeded(status == ARCHIVE_WARN ? ARCHIVE_FAILED : status)) return false;
    if (size != 0) out.append(static_cast<const char*>(bytes), size);
    return true;
  }

  bool succeeded(int status) {
    if (input_failure_) std::rethrow_exception(input_failure_);
    if (status >= ARCHIVE_WARN) return true;
    const char* reason = archive_error_string(archive_.get());
    report_.cut =
        fmt::format("the archive cannot be read to its end ({})", reason != nullptr ? reason : "cut off");
    return false;
  }

  // An exception must not unwind through C.
  static la_ssize_t feed(archive*, void* self, const void** bytes) {
    auto& stream = *static_cast<ArchiveStream*>(self);
    try {
      const std::string_view piece = stream.input_->peek(input_piece_size);
      stream.input_->skip(piece.size());
      *bytes = piece.data();
      return static_cast<la_ssize_t>(piece.size());
    } catch (...) {
      stream.input_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  Input input_;
  MemberTest is_trace_;
  ContainerReport& report_;
  const NamePattern pattern_;
  const std::string outer_name_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  std::exception_ptr input_failure_;
  std::string member_;
  bool opened_ = false;
};

}  // namespace

Input unpacked(Input input, MemberTest is_trace, ContainerReport& report) {
  return std::make_unique<PeekStream>(
      std::make_unique<ArchiveStream>(std::move(input), std::move(is_trace), report));
}

}  // namespace zonetrace::trace
