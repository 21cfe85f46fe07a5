#include "runtime/cpu/detect/linux.hpp"
#include "runtime/cpu/source/process_files.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

using Properties = std::map<std::string, std::string, std::less<>>;

bool is_chip_property(std::string_view key) {
  return std::find(std::begin(chip_properties), std::end(chip_properties), key) != std::end(chip_properties);
}

Properties read_properties(FactReader& reader, bool from_files) {
  Properties properties;
  for (const char* path : {process_file::properties, "vendor/build.prop", "system/build.prop"}) {
    // Newer phones close these files to all but root, which is no fault.
    const FileContent content = reader.source().read(path);
    for (std::string_view rest = content ? content.bytes : ""; !rest.empty();) {
      std::string_view value = take_line(rest);
      const std::string_view key = trim(take_until(value, '='));
      if (is_chip_property(key) && !trim(value).empty()) properties.emplace(key, trim(value));
    }
    if (!from_files) break;
  }
  return properties;
}

/// A chip's name has a number in it; a board's code name ("herring") or a brand ("Snapdragon") has none.
bool names_a_chip(std::string_view name) {
  return name.find_first_of("0123456789") != std::string_view::npos;
}

/// The list runs from the board to the chip: "raspberrypi,5-model-b", "brcm,bcm2712".
std::string chip_in_device_tree(FactReader& reader) {
  std::string chip;
  std::string_view rest = reader.text("chip", "sys/firmware/devicetree/base/compatible").value_or("");
  while (!rest.empty()) {
    if (const std::string_view entry = take_until(rest, '\0'); names_a_chip(entry)) chip = entry;
  }
  return chip;
}

std::string name_of_soc(FactReader& reader, const ProcCpuinfo& cpuinfo, Properties& properties) {
  if (const std::string& model = properties["ro.soc.model"]; !model.empty()) {
    return properties["ro.soc.manufacturer"] + " " + model;
  }
  std::string from_tree = chip_in_device_tree(reader);
  const std::string machine(reader.text("chip", "sys/devices/soc0/machine").value_or(""));
  // Kernels of every Raspberry Pi have given the first one's chip as `Hardware`.
  if (cpuinfo.hardware == "BCM2835" && !from_tree.empty()) return from_tree;
  for (const std::string& name :
       {cpuinfo.hardware, properties["ro.chipname"], properties["ro.board.platform"], from_tree, machine}) {
    if (names_a_chip(name)) return name;
  }
  if (!cpuinfo.hardware.empty()) return cpuinfo.hardware;
  // On Arm, `model name` only repeats the architecture.
  return cpuinfo.arm || cpuinfo.x86 ? properties["ro.board.platform"] : cpuinfo.model_name;
}

}  // namespace

void read_chip_name(Survey& survey, const ProcCpuinfo& cpuinfo) {
  FactReader& reader = survey.reader;
  Info& info = survey.info;
  // An x86 chip names itself.
  Properties properties = read_properties(reader, !survey.x86 || !survey.cpuid);
  info.device = properties["ro.product.model"];
  if (survey.x86) {
    info.chip = cpuinfo.model_name;
    if (info.chip.empty()) info.chip = reader.text("chip", process_file::cpuid_brand).value_or("");
  } else {
    info.chip = name_of_soc(reader, cpuinfo, properties);
    if (info.device.empty())
      info.device = reader.text("device", "sys/firmware/devicetree/base/model").value_or("");
  }
  info.chip = single_spaced(info.chip);
  if (info.chip.empty()) reader.note("chip", "neither /proc/cpuinfo, sysfs nor a property names it");
}

std::string scrub_properties(std::string_view text) {
  return lines_where(text,
                     [](std::string_view line) { return is_chip_property(trim(take_until(line, '='))); });
}

}  // namespace zonetrace::cpu
