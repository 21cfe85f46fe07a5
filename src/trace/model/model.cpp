#include "trace/model/model.hpp"

#include <algorithm>

namespace zonetrace::trace {

std::string_view name_of(State state) {
  static constexpr std::string_view names[] = {"",  "Running", "R", "R+", "S", "D",
                                               "I", "T",       "t", "X",  "Z", "P"};
  return names[static_cast<std::size_t>(state)];
}

std::string_view name_of(WakerKind kind) {
  static constexpr std::string_view names[] = {"", "thread", "interrupt", "unsure"};
  return names[static_cast<std::size_t>(kind)];
}

std::string_view name_of(SliceKind kind) {
  static constexpr std::string_view names[] = {"thread", "async", "instant", "kernel"};
  return names[static_cast<std::size_t>(kind)];
}

const Cpu& Model::cpu(std::uint32_t id) const {
  return *std::partition_point(cpus.begin(), cpus.end(), [id](const Cpu& cpu) { return cpu.id < id; });
}

std::string_view Model::fact(std::string_view name) const {
  for (const auto& [key, value] : metadata) {
    if (key == name) return value;
  }
  return {};
}

void Model::add_fact(std::string name, std::string value) {
  if (fact(name).empty() && !value.empty()) metadata.emplace_back(std::move(name), std::move(value));
}

void Model::add_diagnostic(Diagnostic diagnostic) {
  if (diagnostic.count > 0) diagnostics.push_back(std::move(diagnostic));
}

bool Model::has_diagnostic(std::string_view name) const {
  return std::ranges::count(diagnostics, name, &Diagnostic::name) > 0;
}

bool Diagnostic::tells_of_skipped_data() const {
  constexpr std::string_view others[] = {"stack_lines",      "function_lines",     "oversized_args",
                                         "deep_stacks",      "oversized_end_args", "missing_stacks",
                                         "unnested_markers", "untraced_calls",     "log_lines"};
  return name.starts_with("skipped_") || std::ranges::count(others, name) > 0;
}

}  // namespace zonetrace::trace
