#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <exception>

#include "trace/import/containers/containers.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {
namespace {

class ArchiveStream final : public PieceStream {
 public:
  ArchiveStream(Input input, MemberTest wanted, ContainerReport& report)
      : input_(std::move(input)), wanted_(std::move(wanted)), report_(report) {
    if (!archive_) throw std::bad_alloc();
  }

 private:
  bool produce(std::string& out) override {
    if (!std::exchange(opened_, true)) return open_wanted_member(out);
    if (read_piece(out)) return true;
    while (report_.cut.empty() && next_member()) report_.skipped_members.push_back(member_);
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

    while (next_member()) {
      const bool only_compressed = archive_format(reader) == ARCHIVE_FORMAT_RAW;
      out.clear();
      while (out.size() < input_piece_size && read_piece(out)) {
      }
      if (only_compressed || wanted_(out)) return true;
      report_.skipped_members.push_back(member_);
    }
    out.clear();
    if (!report_.cut.empty() || report_.skipped_members.empty()) return false;
    report_.skipped_members.resize(std::min<std::size_t>(report_.skipped_members.size(), 10));
    throw Failure(
        fmt::format("the archive holds no trace, only {}", fmt::join(report_.skipped_members, ", ")));
  }

  bool next_member() {
    for (archive_entry* entry = nullptr; report_.cut.empty();) {
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF || !succeeded(status)) break;
      const char* name = archive_entry_pathname(entry);
      member_ = name != nullptr ? name : "a file with no readable name";
      if (archive_entry_filetype(entry) == AE_IFREG && !member_.starts_with("__MACOSX/")) return true;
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
  MemberTest wanted_;
  ContainerReport& report_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  std::exception_ptr input_failure_;
  std::string member_;
  bool opened_ = false;
};

}  // namespace

Input unpacked(Input input, MemberTest wanted, ContainerReport& report) {
  return std::make_unique<PeekStream>(
      std::make_unique<ArchiveStream>(std::move(input), std::move(wanted), report));
}

}  // namespace zonetrace::trace
