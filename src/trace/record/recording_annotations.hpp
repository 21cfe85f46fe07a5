#pragma once

#include <fmt/format.h>

#include "runtime/cpu/core_facts_text.hpp"
#include "runtime/cpu/detect/detect.hpp"
#include "runtime/text/escape.hpp"
#include "trace/record/record.hpp"

namespace zonetrace::record {

/// The comments that become rows of `metadata`, and those that give the `cpu` table its classes. A fact with
/// no value is left out, and so are the command's arguments unless the request keeps them.
inline std::string recording_annotations(const Request& request, std::string_view scope,
                                         std::vector<std::pair<std::string_view, std::string_view>> facts,
                                         cpu::Source& machine) {
  const auto words =
      std::span(request.command)
          .first(request.keep_arguments || request.command.empty() ? request.command.size() : 1);
  const std::string command = fmt::to_string(fmt::join(words, " "));
  facts.insert(facts.begin(), {{"scope", scope}, {"command", command}});
  std::string lines;
  for (const auto& [name, value] : facts) {
    constexpr std::size_t longest = 500;
    if (value.empty()) continue;
    lines += fmt::format("# zonetrace fact: {}={}{}\n", name, text::printable(value.substr(0, longest)),
                         value.size() > longest ? "..." : "");
  }
  for (const cpu::CoreFacts& core : cpu::detect_from(machine).facts) lines += cpu::format_core_facts(core);
  return lines;
}

}  // namespace zonetrace::record
