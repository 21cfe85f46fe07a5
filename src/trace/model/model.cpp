#include "trace/model/model.hpp"

#include <algorithm>

#include "trace/model/base_names.hpp"

namespace zonetrace::trace {

struct HeldPayloads final : Payloads {
  std::optional<std::string_view> read(PayloadRef payload, std::string& /*scratch*/) const override {
    return std::string_view(bytes).substr(payload.offset(), payload.size());
  }
  Result<void> status() const override { return {}; }

  std::string bytes;
};

void Model::count_threads_of_processes() {
  for (const Thread& thread : threads) {
    if (thread.upid != none) ++processes[thread.upid].thread_count;
  }
}

PayloadRef Model::hold_payload(std::string_view text) {
  if (!held_payloads_) payloads = held_payloads_ = std::make_shared<HeldPayloads>();
  held_payloads_->bytes += text;
  return {held_payloads_->bytes.size() - text.size(), text.size()};
}

const BaseNames& Model::base_names() const {
  std::call_once(base_names_once_, [this] { base_names_ = std::make_shared<BaseNames>(*this); });
  return *base_names_;
}

const Cpu& Model::cpu(std::uint32_t id) const { return *std::ranges::lower_bound(cpus, id, {}, &Cpu::id); }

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
