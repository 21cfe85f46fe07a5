#include "runtime/counters/gpu/table.hpp"

#include <algorithm>
#include <cerrno>

namespace zonetrace::counters::gpu {
namespace {

std::optional<std::uint32_t> take_small_number(std::string_view& rest) {
  return cpu::parse_integer(cpu::take_word(rest), 0, 0xffff);
}

bool names_a_tag(std::string_view section, std::string_view tags) {
  for (std::string_view word; !(word = cpu::take_word(section)).empty();) {
    for (std::string_view rest = tags; !rest.empty();) {
      if (cpu::take_until(rest, ',') == word) return true;
    }
  }
  return false;
}

/// False if the line means nothing.
bool read_line(Model& model, std::string_view kind, std::string_view rest) {
  if (kind.starts_with("gpu.")) {
    if (cpu::take_word(rest) != "=") return false;
    std::erase_if(model.metrics, [&](const Model::Metric& earlier) { return earlier.name == kind; });
    const std::string_view formula = cpu::trim(cpu::take_until(rest, ';'));
    model.metrics.push_back({kind, formula, cpu::trim(rest)});
    return true;
  }
  if (kind == "block") {
    const std::string_view name = cpu::take_word(rest);
    const auto number = take_small_number(rest);
    if (number) model.blocks.push_back({name, *number, std::string(cpu::trim(rest))});
    return number.has_value();
  }
  const std::string_view prefix = kind == "copy" ? cpu::take_word(rest) : "";
  const std::string_view block_name = kind == "copy" ? cpu::take_word(rest) : kind;
  const auto block = std::find_if(model.blocks.begin(), model.blocks.end(),
                                  [&](const Model::Block& known) { return known.name == block_name; });
  const auto number = take_small_number(rest);
  if (block == model.blocks.end() || !number) return false;
  if (kind == "copy") {
    model.blocks.push_back(
        {"", *number, block->meaning + " of the " + std::string(cpu::trim(rest)), block->number, prefix});
    return true;
  }
  const std::string_view name = cpu::take_word(rest);
  const auto shift = rest.empty() ? 0 : cpu::parse_integer(cpu::trim(rest), 0, 16);
  if (name.empty() || !shift) return false;
  model.counters.push_back({"", name, block->number, *number, static_cast<std::uint32_t>(*shift)});
  return true;
}

/// Metrics that name each other in a circle stop at `depth`, and are then refused as unknown inputs.
std::string written_out(const Model& model, std::string_view formula, int depth) {
  std::string text;
  for (std::size_t at = formula.find("gpu."); at != std::string_view::npos; at = formula.find("gpu.")) {
    text.append(formula.substr(0, at));
    formula.remove_prefix(at);
    const std::string_view word = formula.substr(0, formula.find_first_of(" +-*/()"));
    formula.remove_prefix(word.size());
    std::string inner(word);
    for (const Model::Metric& metric : model.metrics) {
      if (metric.name == word && depth > 0) inner = written_out(model, metric.formula, depth - 1);
    }
    text.append(cpu::contains(inner, " ") ? "(" + inner + ")" : inner);
  }
  return text.append(formula);
}

}  // namespace

Model read_model(std::string_view table, std::string_view id,
                 bool (*match)(std::string_view, std::string_view)) {
  Model model;
  for (bool applies = true; !table.empty();) {
    const std::string_view line = cpu::take_line(table);
    if (line.starts_with('[') && line.ends_with(']')) {
      applies = names_a_tag(line.substr(1, line.size() - 2), model.tags);
      continue;
    }
    if (!applies || line.empty() || line.starts_with('#')) continue;
    std::string_view rest = line;
    const std::string_view kind = cpu::take_word(rest);
    if (kind != "gpu") {
      if (!read_line(model, kind, rest)) model.bad_lines.push_back(line);
    } else if (!model.listed && match(id, cpu::take_word(rest))) {
      model.listed = true;
      model.tags = cpu::take_word(rest);
      model.name = cpu::trim(rest);
    }
  }
  for (const Model::Block& block : model.blocks) {
    for (std::size_t i = 0, count = model.counters.size(); block.copy_of && i < count; ++i) {
      const Model::Counter twin = model.counters[i];
      if (twin.block == block.copy_of)
        model.counters.push_back({block.prefix, twin.name, block.number, twin.index});
    }
  }
  std::sort(model.counters.begin(), model.counters.end(), [](const auto& a, const auto& b) {
    return std::pair(a.block, a.index) < std::pair(b.block, b.index);
  });
  return model;
}

bool Model::has_tag(std::string_view tag) const { return names_a_tag(tag, tags); }

const Model::Counter* Model::find(std::string_view counter_name) const {
  const auto found = std::find_if(counters.begin(), counters.end(), [&](const Counter& known) {
    return counter_name.starts_with(known.prefix) && counter_name.substr(known.prefix.size()) == known.name;
  });
  return found != counters.end() ? &*found : nullptr;
}

std::string_view Model::meaning_of(std::uint32_t block) const {
  for (const Block& known : blocks) {
    if (known.number == block) return known.meaning;
  }
  return {};
}

Recipe Model::metric(std::string_view metric_name) const {
  for (const Metric& known : metrics) {
    if (known.name == metric_name)
      return {.formula = written_out(*this, known.formula, 4), .note = std::string(known.note)};
  }
  return {};
}

Lack explain_node(std::string_view vendor, std::string_view path, int error) {
  if (error == ENOENT) return {"no " + std::string(vendor) + " driver (" + std::string(path) + ")", "", true};
  const bool denied = error == EACCES || error == EPERM;
  return {
      "cannot open " + std::string(path) + ": " + error_text(error),
      denied ? "run as a user in the group that owns it; on Android, from adb shell or the app itself" : ""};
}

}  // namespace zonetrace::counters::gpu
