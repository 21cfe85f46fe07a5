#include "trace/import/cpu_dump/decompress_dump.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <memory>

#include "runtime/cpu/source/tar.hpp"
#include "trace/import/containers/containers.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {
namespace {

// The trace's containers give one member of an archive, and a machine is all of them.
std::string tar_of_zip(const std::string& zip) {
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  const auto checked = [&](la_ssize_t status) {
    if (status < 0) throw Failure("the archive is damaged, cut short or locked");
    return static_cast<std::size_t>(status);
  };
  // Read by its directory, at the end: as a stream, a zip that is cut between two members would look whole.
  checked(archive_read_support_format_zip_seekable(reader.get()));
  checked(archive_read_open_memory(reader.get(), zip.data(), zip.size()));

  cpu::FileMap files;
  std::size_t total = 0;
  std::array<char, 4096> block{};
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    // Here a warning is about a name that the locale cannot spell.
    if (status != ARCHIVE_WARN) checked(status);
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const char* path = archive_entry_pathname(entry);
    std::string& content = files[path != nullptr ? path : "unnamed"];
    while (const std::size_t size = checked(archive_read_data(reader.get(), block.data(), block.size()))) {
      total += size;
      if (total > cpu::file_size_limit) throw Failure("its content is larger than the limit of 64 MiB");
      content.append(block.data(), size);
    }
  }
  return cpu::write_tar(files, ".");
}

std::string without_compression(std::string bytes) {
  ContainerReport report;
  const bool gzip = is_gzip(bytes);
  if (!gzip && !is_archive(bytes)) throw Failure("the compressed data is damaged");
  const Input packed = std::make_shared<PeekStream>(std::move(bytes));
  const auto any_member = [](std::string_view, std::string_view) { return MemberKind::trace; };
  const Input input = gzip ? inflated(packed, report) : unpacked(packed, any_member, report);
  // Only the size is limited: the files of many like CPUs pack far tighter than a trace.
  std::string content = input->read_all(cpu::file_size_limit, "its content");
  if (!report.cut.empty()) throw Failure(report.cut);
  return content;
}

}  // namespace

Result<std::string> decompress_dump(std::string bytes) {
  return without_throwing<std::string>(
      [&] { return bytes.starts_with("PK") ? tar_of_zip(bytes) : without_compression(std::move(bytes)); });
}

}  // namespace zonetrace::trace
