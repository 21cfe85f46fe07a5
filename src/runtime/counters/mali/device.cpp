#include "runtime/counters/mali/device.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "runtime/counters/gpu/table.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::counters::mali {
namespace {

using Properties = std::map<std::uint32_t, std::uint64_t>;

/// A driver refuses the others' handshakes. It is sent 0.0, because it would cap its answer at the
/// minor version that came with the right major one (mali_kbase_core_linux.c, kbase_api_handshake).
int shake_hands(Device& device) {
  if (abi::LegacyVersion legacy; call_legacy(device.file, legacy) >= 0 && legacy.body.major != 0) {
    device.version = legacy.body;
    abi::LegacySetFlags flags{.body = abi::monitor_flags};
    const int result = call_legacy(device.file, flags);
    return result == -EFAULT ? 0 : result;
  }
  device.driver = Device::Driver::job_manager;
  int result = device.file.call(abi::check_jm_version, device.version);
  if (result < 0 || device.version.major == 0) {
    device.driver = Device::Driver::csf;
    device.version = {};
    result = device.file.call(abi::check_csf_version, device.version);
  }
  if (result < 0) return result;
  std::uint32_t flags = abi::monitor_flags;
  result = device.file.call(abi::set_flags, flags);
  // Some drivers have made the context already, in kbase_api_handshake.
  return result == -EPERM || result == -EINVAL ? 0 : result;
}

int read_legacy_properties(const Descriptor& file, Properties& properties) {
  abi::LegacyGetProperties call;
  const int result = call_legacy(file, call);
  const abi::LegacyProperties& got = call.body;
  properties = {{abi::top_khz, got.top_khz},
                {abi::l2_slices, got.l2_slices},
                {abi::cores_present, got.cores_present},
                {abi::l2_features, got.l2_features},
                {abi::gpu_id, got.gpu_id},
                {abi::core_group_count, got.core_group_count}};
  for (std::uint32_t i = 0; i < abi::most_core_groups; ++i)
    properties[abi::first_core_group + i] = got.core_groups[i].mask;
  return result;
}

/// Each record is a key, whose low bits give the size of the value that follows it.
int read_properties(const Descriptor& file, Properties& properties) {
  abi::GetProperties request;
  const int size = file.call(abi::get_properties, request);
  if (size <= 0 || size > 1 << 20) return size < 0 ? size : -EIO;
  std::vector<std::byte> blob(static_cast<std::size_t>(size));
  request = {reinterpret_cast<std::uintptr_t>(blob.data()), static_cast<std::uint32_t>(size)};
  const int filled = file.call(abi::get_properties, request);
  if (filled < 0) return filled;
  blob.resize(static_cast<std::size_t>(std::min(size, filled)));
  std::uint32_t key = 0;
  for (std::size_t at = 0; at + sizeof key <= blob.size();) {
    std::memcpy(&key, &blob[at], sizeof key);
    const std::size_t bytes = std::size_t{1} << (key & 3);
    at += sizeof key + bytes;
    if (at <= blob.size()) std::memcpy(&properties[key >> 2], &blob[at - bytes], bytes);
  }
  return 0;
}

void decode_gpu_id(Device& device) {
  const std::uint32_t id = device.gpu_id >> 16 & 0xffff;
  const bool is_long = id >> 12 == 0xf;
  if (id != 0x6956)
    device.architecture = is_long ? static_cast<std::uint32_t>(device.gpu_id >> 56) : id >> 12;
  const std::uint64_t product = is_long ? device.gpu_id >> 32 & 0xff : id & 0xf;
  device.product = device.architecture == 0
                       ? cpu::format_hex(id, 4).substr(2)
                       : std::to_string(device.architecture) + "." + std::to_string(product);
}

}  // namespace

Device connect(Kernel& kernel) {
  constexpr const char* node = "/dev/mali0";
  Device device{.file = Descriptor(kernel, kernel.open(node, true))};
  if (!device.file) return {gpu::explain_node("Mali", node, device.file.error())};
  if (const int result = shake_hands(device); result < 0)
    return {{"the Mali driver refused the handshake: " + error_text(-result)}};
  Properties properties;
  const int result = device.driver == Device::Driver::legacy ? read_legacy_properties(device.file, properties)
                                                             : read_properties(device.file, properties);
  if (result < 0) return {{"the Mali driver would not describe its GPU: " + error_text(-result)}};

  device.gpu_id = properties[abi::gpu_id];
  decode_gpu_id(device);
  device.l2_slices = static_cast<std::uint32_t>(properties[abi::l2_slices] & 0xff);
  for (std::uint32_t i = 0;
       i < std::min<std::uint64_t>(properties[abi::core_group_count], abi::most_core_groups); ++i)
    device.core_mask |= device.core_groups.emplace_back(properties[abi::first_core_group + i]);
  if (device.core_mask == 0) {
    device.core_mask = properties[abi::cores_present];
    device.core_groups = {device.core_mask};
  }
  if (device.gpu_id == 0 || device.l2_slices == 0 || device.core_mask == 0)
    return {{"the Mali driver's description of its GPU lacks the id, the cores or the L2 slices"}};

  if (const std::uint64_t bus_log2 = properties[abi::l2_features] >> 24 & 0xff;
      bus_log2 >= 5 && bus_log2 <= 12)
    device.bus_bytes = 1 << (bus_log2 - 3);
  // A driver that has not been told its clock says 5 MHz (DEFAULT_GPU_FREQ_KHZ_MAX).
  if (properties[abi::top_khz] > 5000) device.top_hz = static_cast<double>(properties[abi::top_khz]) * 1000;
  return device;
}

}  // namespace zonetrace::counters::mali
