#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "runtime/counters/gpu/sources.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::counters::gpu {
namespace {

constexpr std::string_view mali_folder = "sys/class/misc/mali0/device/";

/// Empty if Mali's clock is not scaled by devfreq.
std::string mali_devfreq_folder(const Machine& machine) {
  const std::string parent = std::string(mali_folder) + "devfreq/";
  const std::vector<std::string> names = machine.files.list(parent);
  return names.empty() ? "" : parent + names.front() + "/";
}

/// One file, read as a level: a clock in Hz, or the busy part of the time.
class Gauge {
 public:
  enum Form {
    hertz,
    kilohertz,
    busy_microseconds,  ///< For each clock, since boot.
    busy_and_total,     ///< Of the last whole second.
    percentage,
  };

  Gauge(const Machine& machine, const std::string& path, Form form)
      : file_(machine.kernel, machine.kernel.open(("/" + path).c_str(), false)), form_(form) {}

  bool covers_only_powered_time() const { return form_ == busy_and_total || form_ == percentage; }

  /// An errno value, or 0.
  int read() {
    if (!file_) return file_.error();
    std::array<char, 1024> text;
    const int size = file_.kernel().reread(file_.number(), text.data(), text.size());
    if (size < 0) return -size;
    std::string_view rest(text.data(), static_cast<std::size_t>(size));
    rest = cpu::take_until(rest, '%');
    const auto first = cpu::parse_unsigned(cpu::take_word(rest));
    if (!first) return EINVAL;
    sum_ = first_ = static_cast<double>(*first);
    while (const auto number = cpu::parse_unsigned(cpu::take_word(rest)))
      sum_ += static_cast<double>(*number);
    return 0;
  }

  void add_to(Tally& tally, double nanoseconds) {
    const double before = sum_;
    const bool cumulative = form_ == busy_microseconds;
    if (read() != 0) {
      stale_ = true;
      return tally.miss(nanoseconds, "its file in sysfs could not be read");
    }
    if ((std::exchange(stale_, false) || sum_ < before) && cumulative)
      return tally.miss(nanoseconds, "the driver's sum of busy time began again");
    const double second = sum_ - first_;
    if (form_ == busy_and_total && second == 0)
      return tally.miss(nanoseconds, "the GPU has been off, so its driver has no figure");
    tally.add(cumulative                ? (sum_ - before) * 1000
              : form_ == busy_and_total ? nanoseconds * first_ / second
              : form_ == percentage     ? nanoseconds * first_ / 100
              : form_ == kilohertz      ? nanoseconds * first_ * 1000
                                        : nanoseconds * first_,
              nanoseconds);
  }

 private:
  Descriptor file_;
  Form form_;
  /// Of the numbers that the file held last.
  double first_ = 0, sum_ = 0;
  bool stale_ = false;
};

/// A gauge's input is its level times the time that it stands for; an input with no gauge is that time.
class GaugeSession final : public Session {
 public:
  GaugeSession(std::vector<std::optional<Gauge>> gauges, Clock now)
      : gauges_(std::move(gauges)), now_(now), read_at_(now()) {}

  void read(std::span<Tally> tallies) override {
    const std::int64_t before = std::exchange(read_at_, now_());
    const auto span = static_cast<double>(read_at_ - before);
    for (std::size_t i = 0; i < gauges_.size(); ++i)
      gauges_[i] ? gauges_[i]->add_to(tallies[i], span) : tallies[i].add(span, span);
  }

 private:
  std::vector<std::optional<Gauge>> gauges_;
  Clock now_;
  std::int64_t read_at_;
};

class SysfsSource final : public Source {
 public:
  explicit SysfsSource(const Machine& machine) : machine_(machine) {}

  std::string_view name() const override { return "sysfs"; }
  std::string device() override {
    std::optional<Gauge> gauge;
    return find_gauge("CLOCK_HZ_NS", gauge).absent ? "" : "the GPU driver's own figures";
  }

  Recipe recipe(std::string_view counter) override {
    return {counter == "gpu.busy"    ? "100 * BUSY_NS / SPAN_NS"
            : counter == "gpu.clock" ? "CLOCK_HZ_NS / SPAN_NS"
                                     : ""};
  }

  Opened open(std::span<const Input> inputs, const Options& /*options*/) override {
    Opened opened;
    std::vector<std::optional<Gauge>> gauges(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      opened.lacks.push_back(inputs[i].name == "SPAN_NS" ? Lack() : find_gauge(inputs[i].name, gauges[i]));
      if (gauges[i] && gauges[i]->covers_only_powered_time())
        opened.notes.emplace_back("gpu.busy is a share of the time for which the GPU has power");
    }
    opened.session = std::make_unique<GaugeSession>(std::move(gauges), machine_.now);
    return opened;
  }

 private:
  Lack find_gauge(std::string_view input, std::optional<Gauge>& gauge) const {
    const std::string kgsl(kgsl_folder);
    // Its files would stand still. People turn it off to fix the clock for a benchmark.
    if (input == "BUSY_NS" && cpu::trim(machine_.files.read(kgsl + "pwrscale").bytes) == "0")
      return {"KGSL keeps no busy time while its governor is off", "write 1 to /" + kgsl + "pwrscale"};
    std::vector<std::pair<std::string, Gauge::Form>> files{
        {kgsl + "gpu_clock_stats", Gauge::busy_microseconds},
        {kgsl + "gpubusy", Gauge::busy_and_total},
        {kgsl + "gpu_busy_percentage", Gauge::percentage}};
    if (input != "BUSY_NS") {
      files = {{kgsl + "gpuclk", Gauge::hertz}};
      if (const std::string mali = mali_devfreq_folder(machine_); !mali.empty())
        files.emplace_back(mali + "cur_freq", Gauge::hertz);
      // Pixel phones have a governor of their own.
      files.emplace_back(std::string(mali_folder) + "cur_freq", Gauge::kilohertz);
    }
    Lack lack{"no GPU figures in sysfs", "", true};
    for (const auto& [path, form] : files) {
      const int error = gauge.emplace(machine_, path, form).read();
      if (error == 0) return {};
      if (error != ENOENT) lack = {cpu::describe_failure(path, error), error == EACCES ? "run as root" : ""};
    }
    return lack;
  }

  Machine machine_;
};

}  // namespace

std::unique_ptr<Source> make_sysfs_source(const Machine& machine) {
  return std::make_unique<SysfsSource>(machine);
}

std::optional<double> top_clock(const Machine& machine) {
  // max_gpuclk comes last, because it falls when the GPU is hot.
  const std::string kgsl(kgsl_folder);
  for (const std::string& path : {kgsl + "gpu_available_frequencies", kgsl + "max_gpuclk",
                                  mali_devfreq_folder(machine) + "available_frequencies"}) {
    std::uint64_t top = 0;
    std::string_view rest = machine.files.read(path).bytes;
    while (const auto hertz = cpu::parse_unsigned(cpu::take_word(rest))) top = std::max(top, *hertz);
    if (top > 0) return static_cast<double>(top);
  }
  return std::nullopt;
}

}  // namespace zonetrace::counters::gpu
