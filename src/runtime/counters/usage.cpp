#include <algorithm>
#include <utility>

#include "runtime/counters/live.hpp"
#include "runtime/counters/platform.hpp"

namespace zonetrace::counters {
namespace {

using platform::UsageCounts;
using platform::UsageReader;

constexpr std::array<std::string_view, UsageCounts::field_count> usage_names = {
    "cpu.time",         "cpu.cycles",       "cpu.page_faults",
    "cpu.minor_faults", "cpu.major_faults", "cpu.context_switches"};

UsageCounts::Field usage_field(std::string_view name) {
  return static_cast<UsageCounts::Field>(std::find(usage_names.begin(), usage_names.end(), name) -
                                         usage_names.begin());
}

class UsageSession final : public Session {
 public:
  UsageSession(std::unique_ptr<UsageReader> reader, std::vector<UsageCounts::Field> fields)
      : reader_(std::move(reader)), fields_(std::move(fields)), highest_(reader_->read()) {}

  void read(std::span<Tally> tallies) override {
    const UsageCounts now = reader_->read();
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const std::optional<std::uint64_t> value = now.values[fields_[i]];
      if (!value) {
        tallies[i].behind = now.trouble;
        continue;
      }
      // Part of a command's time comes in whole ticks, so a later, exact figure may be a little less.
      const std::uint64_t before = highest_.values[fields_[i]].value_or(0);
      highest_.values[fields_[i]] = std::max(before, *value);
      tallies[i].add(static_cast<double>(std::max(before, *value) - before), 1);
    }
  }

 private:
  std::unique_ptr<UsageReader> reader_;
  std::vector<UsageCounts::Field> fields_;
  UsageCounts highest_;
};

class UsageSource final : public Source {
 public:
  std::string_view name() const override { return "os"; }
  std::string device() override { return "the system's own accounts of threads and processes"; }

  Recipe recipe(std::string_view counter) override {
    if (counter == "wall.time") return {"elapsed_ns"};
    if (counter == "cpu.busy") return {"100 * cpu.time / elapsed_ns"};
    return {usage_field(counter) != UsageCounts::field_count ? std::string(counter) : ""};
  }

  Opened open(std::span<const Input> inputs, const Options& options) override {
    std::unique_ptr<UsageReader> reader = platform::open_usage(options);
    Opened opened;
    std::vector<UsageCounts::Field> fields;
    for (const Input& input : inputs) {
      const UsageCounts::Field field = fields.emplace_back(usage_field(input.name));
      opened.lacks.push_back(input.core_class ? Lack{"this system does not count by core"}
                                              : reader->lack_of(field));
      if (field == UsageCounts::cycles) {
        opened.notes.emplace_back(
            "cycles are the system's, whose rate may be fixed or follow the clock: do not turn them into "
            "time");
      }
    }
    if (std::string note = reader->note(); !note.empty()) opened.notes.push_back(std::move(note));
    if (options.user_only) opened.notes.emplace_back("the system's own accounts include the kernel's work");
    opened.session = std::make_unique<UsageSession>(std::move(reader), std::move(fields));
    return opened;
  }
};

}  // namespace

std::unique_ptr<Source> make_usage_source() { return std::make_unique<UsageSource>(); }

}  // namespace zonetrace::counters
