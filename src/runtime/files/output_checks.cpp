#include "runtime/files/output_checks.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "runtime/files/open_file.hpp"
#include "runtime/text/words.hpp"

namespace zonetrace::files {
namespace {

struct PromisedFormat {
  std::string_view name;
  std::string_view endings;
  std::string_view advice = "choose another ending";
};

constexpr std::string_view use_convert = "'zonetrace convert' writes it";

constexpr PromisedFormat promised_formats[] = {
    {"csv", "csv"},
    {"json", "json"},
    {"jsonl", "jsonl ndjson"},
    {"html", "html htm", "'zonetrace view' writes a page"},
    {"perfetto", "pftrace perfetto-trace perfetto pb", use_convert},
    {"sqlite", "sqlite sqlite3 db", use_convert},
    {"folded", "folded", use_convert},
    {"svg", "svg", use_convert},
    {"tar", "tar", "write to a file, and pack that"},
    {"compressed data", "gz tgz bz2 xz zst lz4 zip 7z", "write to - and pipe that to a compressor"},
    {"a picture or document", "png jpg jpeg gif webp pdf docx"},
    {"another program's data", "tsv xls xlsx ods parquet arrow feather xml yaml yml pprof"},
};

const PromisedFormat* promised_by(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  if (dot == std::string_view::npos) return nullptr;
  std::string ending(path.substr(dot + 1));
  std::transform(ending.begin(), ending.end(), ending.begin(), text::to_lower);
  for (const PromisedFormat& format : promised_formats) {
    for (std::string_view rest = format.endings; !rest.empty();) {
      if (text::take_word(rest) == ending) return &format;
    }
  }
  return nullptr;
}

bool is_under_proc_or_sys(const std::filesystem::path& file, const std::filesystem::path& root) {
  std::error_code ignored;
  for (auto place = std::filesystem::canonical(file, ignored); place.has_relative_path();
       place = place.parent_path()) {
    if ((place.filename() == "proc" || place.filename() == "sys") &&
        std::filesystem::equivalent(place.parent_path(), root, ignored))
      return true;
  }
  return false;
}

}  // namespace

std::filesystem::path lasting_path(std::string_view input) {
  const std::filesystem::path path = utf8_path(input == "-" ? "/dev/stdin" : input);
  std::error_code error;
  std::filesystem::path real = std::filesystem::canonical(path, error);
  return error ? path : real;
}

Result<void> spare_input(const std::filesystem::path& output, const std::filesystem::path& input) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(output, ignored)) return {};
  if (std::filesystem::is_directory(input, ignored) ? !is_under_proc_or_sys(output, input)
                                                    : !std::filesystem::equivalent(output, input, ignored))
    return {};
  return Error{"writing " + utf8_name(output) + " would overwrite the input; choose another name",
               ErrorKind::bad_argument};
}

Result<void> spare_read_only(const std::filesystem::path& output) {
  using std::filesystem::perms;
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(output, ignored);
  if (!std::filesystem::is_regular_file(status)) return {};
  std::string reason = "it is read-only";
  if ((status.permissions() & (perms::owner_write | perms::group_write | perms::others_write)) !=
      perms::none) {
    if (std::ofstream(output, std::ios::app).is_open()) return {};
    reason = std::generic_category().message(errno);
  }
  return Error{"cannot write " + utf8_name(output) + ": " + reason};
}

std::string_view format_of_ending(std::string_view path) {
  const PromisedFormat* format = promised_by(path);
  return format != nullptr ? format->name : "";
}

Result<void> check_ending(std::string_view path, std::span<const std::string> writable) {
  const PromisedFormat* format = promised_by(path);
  if (format == nullptr || std::find(writable.begin(), writable.end(), format->name) != writable.end())
    return {};
  std::string message = "the ending of ";
  message.append(path).append(" names no format that this can write: it stands for ");
  message.append(format->name).append("; ").append(format->advice);
  return Error{message, ErrorKind::bad_argument};
}

}  // namespace zonetrace::files
