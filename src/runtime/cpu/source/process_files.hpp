#pragma once

#include <optional>
#include <string>
#include <string_view>

// What only code that runs on the machine can find out, as the files under zonetrace/.
namespace zonetrace::cpu {

namespace process_file {
constexpr std::string_view folder = "zonetrace/";
constexpr const char* architecture = "zonetrace/architecture";
constexpr const char* affinity = "zonetrace/affinity";
/// The count of CPUs, from an OS that says no more.
constexpr const char* cpu_count = "zonetrace/cpu_count";
/// AT_HWCAP, AT_HWCAP2 and AT_HWCAP3.
constexpr const char* hwcaps = "zonetrace/hwcaps";
/// Android's system properties, as in build.prop.
constexpr const char* properties = "zonetrace/properties";
/// The leaves that are the same on every CPU.
constexpr const char* cpuid = "zonetrace/cpuid";
constexpr const char* cpuid_brand = "zonetrace/cpuid_brand";
/// Each of these two is followed by a CPU's number, and read on that CPU.
constexpr std::string_view cpuid_on = "zonetrace/cpuid_on/";
constexpr std::string_view midr_on = "zonetrace/midr_on/";
}  // namespace process_file

/// The Android properties that name the chip and the device.
constexpr const char* chip_properties[] = {"ro.soc.manufacturer", "ro.soc.model", "ro.chipname",
                                           "ro.board.platform", "ro.product.model"};

/// The files that every OS makes in the same way. Empty for any other, and where there is no answer.
std::optional<std::string> make_process_file(std::string_view path);

/// Runs `read` on the CPU whose number is given, and then puts the thread back.
std::optional<std::string> read_on_cpu(std::string_view number, std::optional<std::string> (*read)());

}  // namespace zonetrace::cpu
