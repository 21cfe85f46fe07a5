#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <exception>

#include "trace/import/containers/containers.hpp"
#include "trace/model/name_pattern.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

using namespace std::string_view_literals;

struct ArchiveKind {
  std::string_view name;
  bool (*recognises)(std::string_view head);
  /// Teaches libarchive this kind alone: what is inside gets a stream of its own, and so counts to the
  /// limits.
  int (*support)(archive*);
  bool packs_tightly = false;
};

bool is_tar(std::string_view head) {
  constexpr std::size_t magic_at = 257;
  return head.size() > magic_at && head.substr(magic_at).starts_with("ustar") && contains(head, "\0"sv);
}

constexpr ArchiveKind archive_kinds[] = {
    {"zip", [](std::string_view head) { return head.starts_with("PK\3\4"); },
     archive_read_support_format_zip_streamable},
    {"xz", [](std::string_view head) { return head.starts_with("\3757zXZ\0"sv); },
     archive_read_support_filter_xz, true},
    {"zstd", [](std::string_view head) { return head.starts_with("\x28\xb5\x2f\xfd"); },
     archive_read_support_filter_zstd, true},
    {"lz4", [](std::string_view head) { return head.starts_with("\x04\x22\x4d\x18"); },
     archive_read_support_filter_lz4},
    {"bzip2",
     [](std::string_view head) { return head.starts_with("BZh") && head.substr(3).find("1AY&SY") == 1; },
     archive_read_support_filter_bzip2, true},
    {"tar", is_tar, archive_read_support_format_tar},
};

const ArchiveKind* find_archive_kind(std::string_view head) {
  const auto* kind =
      std::ranges::find_if(archive_kinds, [&](const auto& one) { return one.recognises(head); });
  return kind != std::end(archive_kinds) ? kind : nullptr;
}

class ArchiveStream {
 public:
  ArchiveStream(Input input, const ArchiveKind& kind, MemberTest kind_of, ContainerReport& report)
      : input_(std::move(input)),
        kind_(kind),
        kind_of_(kind_of),
        report_(report),
        pattern_(report.found_wanted_member ? "" : report.wanted_member),
        outer_name_(report.member.empty() ? "" : report.member + '/') {
    if (!archive_) throw std::bad_alloc();
  }

  bool produce(std::string& out) {
    if (!std::exchange(opened_, true)) return open_wanted_member(out);
    if (ended_) return false;
    if (read_piece(out)) return true;
    for (std::string head; next_member(head);) pass_over(describe(head));
    return false;
  }

 private:
  struct Member {
    std::string name;
    MemberKind kind = MemberKind::other;
    bool is_wanted = false;
  };

  bool open_wanted_member(std::string& out) {
    archive* const reader = archive_.get();
    for (const auto support :
         {kind_.support, archive_read_support_format_raw, archive_read_support_format_empty}) {
      if (support(reader) == ARCHIVE_FATAL) throw std::bad_alloc();
    }
    errno = 0;
    if (!succeeded(archive_read_open(reader, this, nullptr, feed, nullptr))) return false;
    // libarchive takes off xz within xz by itself. It counts the input as a filter too.
    for (int filter = 2; filter < archive_filter_count(reader); ++filter)
      report_.layers.emplace_back(kind_.name);

    std::vector<std::string> passed;
    // A log is read only if no trace follows it, and the archive passes by once, so the best is held.
    Member held;
    std::string held_text;
    std::vector<Member> others;
    while (next_member(out)) {
      if (archive_format(reader) == ARCHIVE_FORMAT_RAW) return true;
      Member member = describe(out);
      if (member.is_wanted && member.kind > held.kind) {
        std::swap(member, held);
        const bool is_final = held.kind == MemberKind::trace;
        while (!is_final && read_piece(out)) report_.size_limit.check(out.size());
        held_text.swap(out);
      }
      if (!member.name.empty()) others.push_back(std::move(member));
      if (held.kind == MemberKind::trace) break;
    }
    chosen_kind_ = held.kind;
    for (const Member& member : others) {
      pass_over(member);
      passed.push_back(member.name);
    }
    out = std::move(held_text);
    if (held.is_wanted) {
      report_.member = held.name;
      report_.found_wanted_member = report_.found_wanted_member || name_matches(held.name);
      ended_ = held.kind != MemberKind::trace;
      return true;
    }
    if (!report_.cut.empty() || passed.empty()) return false;
    if (pattern_.text().empty()) throw NoTrace("the archive holds no trace, only " + list_members(passed));
    throw Failure(fmt::format("no trace in the archive matches --member '{}'; it holds {}", pattern_.text(),
                              list_members(passed)),
                  ErrorKind::bad_argument);
  }

  /// By its whole name, or by the name without its folders.
  bool name_matches(const std::string& name) const {
    return pattern_.matches(name) || pattern_.matches(name.substr(name.rfind('/') + 1));
  }

  /// The member that is being read.
  Member describe(std::string_view head) const {
    const MemberKind kind = kind_of_(std::string_view(member_).substr(outer_name_.size()), head);
    const std::string& typed = pattern_.text();
    if (typed.empty()) return {member_, kind, kind != MemberKind::other};
    if (typed.starts_with(member_ + '/'))
      return {member_, MemberKind::trace, kind != MemberKind::other || is_archive(head)};
    if (!name_matches(member_)) return {member_, kind, false};
    // A member that is named in full is read whatever it holds: a saved profile, or damage to be named.
    if (typed.find('*') == std::string::npos) return {member_, MemberKind::trace, true};
    return {member_, kind, kind != MemberKind::other};
  }

  void pass_over(const Member& member) {
    if (member.kind != MemberKind::other && member.kind >= chosen_kind_) {
      if (member.is_wanted) report_.other_traces.push_back(member.name);
      return;
    }
    report_.skipped_members.push_back(member.name);
    if (member.kind == MemberKind::other || chosen_kind_ != MemberKind::trace) return;
    std::vector<std::string>& logs = report_.skipped_logs;
    logs.insert(member.kind == MemberKind::bugreport ? logs.begin() : logs.end(), member.name);
  }

  /// Goes on to the next file, and sets `head` to its first bytes.
  bool next_member(std::string& head) {
    head.clear();
    for (archive_entry* entry = nullptr; !failed_;) {
      errno = 0;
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
    if (failed_) return false;
    errno = 0;
    const int status = archive_read_data_block(archive_.get(), &bytes, &size, &offset);
    // While reading data, a warning is a wrong checksum.
    if (status == ARCHIVE_EOF || !succeeded(status == ARCHIVE_WARN ? ARCHIVE_FAILED : status)) return false;
    if (size != 0) out.append(static_cast<const char*>(bytes), size);
    return true;
  }

  bool succeeded(int status) {
    if (input_failure_) std::rethrow_exception(input_failure_);
    if (status >= ARCHIVE_WARN) return true;
    // For zstd and bzip2, only malloc says so: libarchive calls it damage.
    if (archive_errno(archive_.get()) == ENOMEM || errno == ENOMEM) throw std::bad_alloc();
    failed_ = true;
    // A container around this one may have been cut, and knows better why.
    if (!report_.cut.empty()) return false;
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
  const ArchiveKind& kind_;
  MemberTest kind_of_;
  ContainerReport& report_;
  const NamePattern pattern_;
  const std::string outer_name_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  std::exception_ptr input_failure_;
  std::string member_;
  MemberKind chosen_kind_ = MemberKind::trace;
  bool opened_ = false;
  bool ended_ = false;
  bool failed_ = false;
};

}  // namespace

bool is_archive(std::string_view head) { return find_archive_kind(head) != nullptr; }

Input unpacked(Input input, MemberTest kind_of, ContainerReport& report) {
  const ArchiveKind& kind = *find_archive_kind(input->peek(head_size));
  report.layers.emplace_back(kind.name);
  if (kind.packs_tightly) report.size_limit.expect_tight_packing();
  const auto members = std::make_shared<ArchiveStream>(std::move(input), kind, kind_of, report);
  return stream_of_pieces(std::bind_front(&ArchiveStream::produce, members));
}

}  // namespace zonetrace::trace
