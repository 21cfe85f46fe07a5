#include "cli/probe/commands/cpu.hpp"

#include <iostream>

#include "cli/probe/views/cpu_views.hpp"
#include "cli/shell/command.hpp"
#include "cli/shell/output.hpp"
#include "runtime/cpu/core_facts_text.hpp"
#include "runtime/cpu/detect/detect.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/files/open_file.hpp"
#include "runtime/files/output_checks.hpp"

namespace zonetrace::cli::probe {
namespace {

class CpuCommand final : public Command {
 public:
  explicit CpuCommand(cpu::Decompress decompress) : decompress_(decompress) {}

  void declare(Arguments& arguments) override {
    arguments.push_back(
        {"--root", &root_, "Read a dump, a folder of proc/ and sys/, or a copy of /proc/cpuinfo", "PATH"});
    arguments.push_back({"--features", &features_, "List the instruction-set features, with their meanings"});
    arguments.push_back({"--caches", &caches_, "List the caches"});
    arguments.push_back(
        {"--dump", &dump_, "Save a tar archive for a bug report, without serial numbers", "FILE"});
    arguments.push_back(
        {"--trace-header", &trace_header_, "Print the comments that give a text trace its core classes"});
    output_.declare(arguments);
    output_.declare_row_flags(arguments);
  }

  Result<Exit> run() override {
    if (features_ + caches_ + dump_.has_value() + trace_header_ > 1) {
      return Error{"choose one of --features, --caches, --dump and --trace-header", ErrorKind::bad_argument};
    }
    if (dump_ && output_.path)
      return Error{"--dump names its own file; leave out -o", ErrorKind::bad_argument};
    if (dump_) {
      output_ = {.format = "tar", .path = dump_};
      if (const auto fits = files::check_ending(*dump_, std::array{output_.format}); !fits)
        return fits.error();
    }
    if (const auto spared = output_.spare(root_.value_or("")); !spared) return spared.error();

    const auto source = open_source();
    if (!source) return source.error();
    auto detection =
        cpu::detect_saved(**source, root_ == "-" ? "standard input" : root_.value_or("this system"));
    if (!detection) return detection.error();
    cpu::Info& info = detection->info;
    const cpu::Limits limits = cpu::limits_from(**source);
    info.gaps.insert(info.gaps.end(), limits.gaps.begin(), limits.gaps.end());

    if (dump_) return save_dump(**source);
    if (trace_header_) return output_.write_text(trace_header(detection->facts));
    if (features_) return output_.print(table::feature_table(info));
    if (caches_) return output_.print(table::cache_table(info));
    if (output_.format != "table" || output_.wide || output_.columns || output_.limit)
      return output_.print(table::cpu_table(info, limits));
    return output_.write_text(cpu_page(info, limits, output_.write_options()));
  }

 private:
  Result<std::unique_ptr<cpu::Source>> open_source() const {
    if (!root_) return cpu::platform::live_source();
    return root_ == "-" ? cpu::open_stream(std::cin, "standard input", decompress_)
                        : cpu::open_root(files::utf8_path(*root_), decompress_);
  }

  static std::string trace_header(const std::vector<cpu::CoreFacts>& facts) {
    std::string lines;
    for (const cpu::CoreFacts& core : facts) lines += cpu::format_core_facts(core);
    return lines;
  }

  Result<Exit> save_dump(cpu::Source& source) const {
    Result<Exit> written = output_.write_text(cpu::make_dump(source));
    if (written && dump_ != "-")
      print_message("note", "saved a tar archive; read it with: zonetrace cpu --root " + *dump_);
    return written;
  }

  cpu::Decompress decompress_;
  std::optional<std::string> root_;
  std::optional<std::string> dump_;
  bool features_ = false;
  bool caches_ = false;
  bool trace_header_ = false;
  Output output_;
};

}  // namespace

void register_cpu_command(cpu::Decompress decompress) {
  const Registration<CpuCommand> registration(
      {"cpu",
       60,
       "What the CPU is: core classes, clocks, caches and features",
       {"cpu", "cpu --format json", "cpu --dump cpu.tar", "cpu --root cpu.tar --features"}},
      decompress);
}

}  // namespace zonetrace::cli::probe
