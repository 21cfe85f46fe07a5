#include "trace/record/trace_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "runtime/cpu/core_facts_text.hpp"
#include "runtime/cpu/detect/detect.hpp"
#include "runtime/text/escape.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::record {
namespace {

void require_printed(bool printed) {
  if (!printed) throw trace::Failure(fmt::format("cannot write standard output: {}", std::strerror(errno)));
}

}  // namespace

TraceFile::TraceFile(const std::filesystem::path& path) {
  if (path == "-" || path == "/dev/stdout") return;
  auto file = files::AtomicFile::create(path);
  if (!file) throw trace::Failure(file.error().message);
  file_ = std::move(*file);
}

void TraceFile::write(std::string_view text) {
  if (!file_) return require_printed(std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
  if (const auto written = file_->write(text); !written) throw trace::Failure(written.error().message);
}

std::string fact_remark(std::string_view name, std::string_view value) {
  constexpr std::size_t longest = 500;
  if (value.empty()) return {};
  return fmt::format("# zonetrace fact: {}={}{}\n", name, text::printable(value.substr(0, longest)),
                     value.size() > longest ? "..." : "");
}

std::string cpu_remarks(cpu::Source& machine) {
  std::string lines;
  for (const cpu::CoreFacts& core : cpu::detect_from(machine).facts) lines += cpu::format_core_facts(core);
  return lines;
}

void TraceFile::commit() {
  if (!file_) return require_printed(std::fflush(stdout) == 0);
  if (const auto saved = file_->commit(); !saved) throw trace::Failure(saved.error().message);
}

}  // namespace zonetrace::record
