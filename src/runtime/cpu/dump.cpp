#include "runtime/cpu/detect/detect.hpp"
#include "runtime/cpu/detect/linux.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/source/tar.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/files/atomic_file.hpp"

namespace zonetrace::cpu {
namespace {

// Detection skips these where it can guess them. A bug report is about a wrong guess.
constexpr const char* dumped_machine_files[] = {"online", "possible", "offline", "isolated", "smt/active"};
constexpr const char* dumped_cpu_files[] = {"online",
                                            "regs/identification/midr_el1",
                                            "acpi_cppc/highest_perf",
                                            "cpufreq/base_frequency",
                                            "cpufreq/related_cpus",
                                            "cpufreq/scaling_driver",
                                            "cpufreq/scaling_max_freq",
                                            "topology/core_id",
                                            "topology/physical_package_id",
                                            "topology/thread_siblings_list",
                                            "topology/cluster_cpus_list"};
constexpr const char* dumped_cache_files[] = {
    "level", "type", "size", "coherency_line_size", "ways_of_associativity", "shared_cpu_list"};

class RecordingSource final : public Source {
 public:
  RecordingSource(Source& source, FileMap& record) : source_(source), record_(record) {}

  FileContent read(const std::string& path) override {
    const FileContent content = source_.read(path);
    if (content) record_[path] = content.bytes;
    return content;
  }

  std::vector<std::string> list(const std::string& folder) override {
    std::vector<std::string> names = source_.list(folder);
    // Without the file `present`, a CPU may be known by its folder alone, and a dump holds only files.
    for (const std::string& name : names) {
      const bool is_cpu = folder == cpu_folder && name.starts_with("cpu") && parse_cpu_number(name.substr(3));
      if (is_cpu) record_.try_emplace(folder + name + "/uevent");
    }
    return names;
  }

 private:
  Source& source_;
  FileMap& record_;
};

}  // namespace

FileMap collect_dump(Source& source) {
  FileMap files;
  RecordingSource recorder(source, files);
  const Detection detection = detect_from(recorder);
  limits_from(recorder);
  for (const char* name : dumped_machine_files) recorder.read(std::string(cpu_folder) + name);
  for (const Cpu& cpu : detection.info.cpus) {
    for (const char* name : dumped_cpu_files) recorder.read(cpu_file(cpu.id, name));
    const std::string caches = cpu_file(cpu.id, "cache/");
    for (const std::string& index : recorder.list(caches)) {
      if (!index.starts_with("index")) continue;
      for (const char* name : dumped_cache_files)
        recorder.read(std::string(caches).append(index).append("/") + name);
    }
  }
  for (auto& [path, bytes] : files) {
    if (path == "proc/cpuinfo") bytes = scrub_proc_cpuinfo(bytes);
    if (path.ends_with("build.prop")) bytes = scrub_properties(bytes);
  }
  scrub_cgroups(files);
  files[dump_version_file] = std::to_string(dump_version) + "\n";
  return files;
}

std::string make_dump(Source& source) { return write_tar(collect_dump(source), "cpu-dump"); }

Result<void> write_dump(const std::filesystem::path& file) {
  return files::write_whole_file(file, make_dump(*platform::live_source()));
}

}  // namespace zonetrace::cpu
