#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/counters/source.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::counters::gpu {

/// The files in tables/.
extern const char adreno_table[];
extern const char mali_table[];

/// What a table says of one GPU. Its text points into the table.
struct Model {
  struct Block {
    std::string_view name;
    std::uint32_t number = 0;
    std::string meaning;
    /// The block whose counters it has too, each named with `prefix`.
    std::optional<std::uint32_t> copy_of;
    std::string_view prefix;
  };
  struct Counter {
    /// Its name is the two together.
    std::string_view prefix, name;
    std::uint32_t block = 0;
    std::uint32_t index = 0;
    /// The hardware counts in units of 2 to this power.
    std::uint32_t shift = 0;
  };
  struct Metric {
    std::string_view name, formula, note;
  };

  /// Whether a `gpu` line has its id. If not, it has only what stands before the first section.
  bool listed = false;
  std::string_view name, tags;
  std::vector<Block> blocks;
  std::vector<Counter> counters;
  std::vector<Metric> metrics;
  /// Lines that could not be read, for the tests to show to whoever adds a GPU.
  std::vector<std::string_view> bad_lines;

  bool has_tag(std::string_view tag) const;
  const Counter* find(std::string_view counter_name) const;
  /// Empty if there is no such block.
  std::string_view meaning_of(std::uint32_t block) const;
  /// With the metrics that its formula names written out.
  Recipe metric(std::string_view metric_name) const;
};

/// `match` says whether the id on a `gpu` line is the device's; the first such line holds.
Model read_model(std::string_view table, std::string_view id,
                 bool (*match)(std::string_view, std::string_view));

using Wanted = std::vector<Model::Counter>;

/// What the sources of GPU counters share: names and formulas come from a Model.
class TableSource : public Source {
 public:
  explicit TableSource(const Machine& machine) : machine_(machine) {}

  std::string device() override { return probed().title; }

  Recipe recipe(std::string_view counter) override {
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

  std::vector<VendorCounter> vendor_counters() override {
    std::vector<VendorCounter> counters;
    const Model& model = probed().model;
    for (const Model::Counter& counter : model.counters) {
      const std::string block(model.meaning_of(counter.block));
      counters.push_back({std::string(name()).append(".").append(counter.prefix).append(counter.name),
                          "event " + std::to_string(counter.index) + " of the " + block, block});
    }
    return counters;
  }

  Opened open(std::span<const Input> inputs, const Options& /*options*/) override {
    Opened unknown{std::vector<Lack>(inputs.size())};
    Wanted wanted;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (const Model::Counter* counter = probed().model.find(inputs[i].name)) {
        wanted.push_back(*counter);
      } else {
        unknown.lacks[i] = {"it needs " + inputs[i].name + ", which the driver does not give"};
      }
    }
    return wanted.size() == inputs.size() ? start(wanted) : std::move(unknown);
  }

 protected:
  struct Found {
    /// Why there is no GPU to be had.
    Lack lack;
    std::string title;
    Model model;
  };

  /// Called once, when the GPU is first needed.
  virtual Found probe() = 0;
  virtual Opened start(const Wanted& wanted) = 0;

  const Found& probed() {
    if (!found_) found_ = probe();
    return *found_;
  }

  Machine machine_;

 private:
  std::optional<Found> found_;
};

/// Why a GPU's device node did not open.
Lack explain_node(std::string_view vendor, std::string_view path, int error);

}  // namespace zonetrace::counters::gpu
