#include "runtime/counters/gpu/table.hpp"

#include <algorithm>
#include <cerrno>

#include "runtime/cpu/words.hpp"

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

class ModelReader {
 public:
  /// False if the line means nothing.
  bool read(std::string_view kind, std::string_view rest) {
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
      copies_.push_back({prefix, block->number, *number});
      model.blocks.push_back({"", *number, block->meaning + " of the " + std::string(cpu::trim(rest))});
      return true;
    }
    const std::string_view name = cpu::take_word(rest);
    const auto shift = rest.empty() ? 0 : cpu::parse_integer(cpu::trim(rest), 0, 16);
    if (name.empty() || !shift) return false;
    model.counters.push_back({"", name, block->number, *number, static_cast<std::uint32_t>(*shift)});
    return true;
  }

  void finish() {
    for (const Copy& copy : copies_) {
      for (std::size_t i = 0, count = model.counters.size(); i < count; ++i) {
        const Model::Counter twin = model.counters[i];
        if (twin.block == copy.from) model.counters.push_back({copy.prefix, twin.name, copy.to, twin.index});
      }
    }
    std::sort(model.counters.begin(), model.counters.end(), [](const auto& a, const auto& b) {
      return a.block != b.block ? a.block < b.block : a.index < b.index;
    });
  }

  Model model;

 private:
  struct Copy {
    std::string_view prefix;
    std::uint32_t from, to;
  };
  std::vector<Copy> copies_;
};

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
  ModelReader reader;
  Model& model = reader.model;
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
      if (!reader.read(kind, rest)) model.bad_lines.push_back(line);
    } else if (!model.listed && match(id, cpu::take_word(rest))) {
      model.listed = true;
      model.tags = cpu::take_word(rest);
      model.name = cpu::trim(rest);
    }
  }
  reader.finish();
  return std::move(model);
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

const TableSource::Found& TableSource::probed() {
  if (!found_) found_ = probe();
  return *found_;
}

Recipe TableSource::recipe(std::string_view counter) {
  std::string_view word = counter;
  const std::string_view vendor = cpu::take_until(word, '.');
  if (vendor != "gpu" && vendor != name()) return {};
  const Found& found = probed();
  if (found.lack) return {.lack = found.lack};
  Recipe recipe = found.model.metric(counter);
  if (found.model.find(word) != nullptr) recipe.formula = word;
  if (!recipe.formula.empty()) return recipe;
  if (found.model.listed) return {.lack = {"zonetrace knows no such counter of the " + found.title}};
  return {.lack = {"zonetrace has no table for the " + found.title,
                   "send in the report of 'zonetrace-probe stat --self-test'"}};
}

std::vector<VendorCounter> TableSource::vendor_counters() {
  std::vector<VendorCounter> counters;
  const Model& model = probed().model;
  for (const Model::Counter& counter : model.counters) {
    const std::string block(model.meaning_of(counter.block));
    counters.push_back({std::string(name()).append(".").append(counter.prefix).append(counter.name),
                        "event " + std::to_string(counter.index) + " of the " + block, block});
  }
  return counters;
}

std::vector<Lack> TableSource::look_up(std::span<const Input> inputs, std::vector<Model::Counter>& counters) {
  std::vector<Lack> lacks;
  for (const Input& input : inputs) {
    const Model::Counter* counter = probed().model.find(input.name);
    if (counter != nullptr) counters.push_back(*counter);
    lacks.push_back(counter != nullptr ? Lack()
                                       : Lack{"it needs " + input.name + ", which the driver does not give"});
  }
  return lacks;
}

Lack explain_node(std::string_view vendor, std::string_view path, int error) {
  if (error == ENOENT) return {"no " + std::string(vendor) + " driver (" + std::string(path) + ")", "", true};
  const bool denied = error == EACCES || error == EPERM;
  return {
      "cannot open " + std::string(path) + ": " + error_text(error),
      denied ? "run as a user in the group that owns it; on Android, from adb shell or the app itself" : ""};
}

}  // namespace zonetrace::counters::gpu
