#include "trace/record/recording_annotations.hpp"

#include <fmt/format.h>

#include "runtime/cpu/core_facts_text.hpp"
#include "runtime/cpu/detect/detect.hpp"
#include "runtime/text/escape.hpp"

namespace zonetrace::record {

std::string fact_annotation(std::string_view name, std::string_view value) {
  constexpr std::size_t longest = 500;
  if (value.empty()) return {};
  return fmt::format("# zonetrace fact: {}={}{}\n", name, text::printable(value.substr(0, longest)),
                     value.size() > longest ? "..." : "");
}

std::string command_annotation(const Request& request) {
  if (request.command.empty()) return {};
  return fact_annotation("command", request.keep_arguments ? fmt::to_string(fmt::join(request.command, " "))
                                                           : request.command.front());
}

std::string cpu_annotations(cpu::Source& machine) {
  std::string lines;
  for (const cpu::CoreFacts& core : cpu::detect_from(machine).facts) lines += cpu::format_core_facts(core);
  return lines;
}

}  // namespace zonetrace::record
