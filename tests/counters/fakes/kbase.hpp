#pragma once

#include "counters/fakes/kbase_readers.hpp"

namespace zonetrace::counters::test {

/// /dev/mali0. Version 10 is the legacy driver, 11 the job manager's and 1 CSF's.
class FakeKbase : public FakeMaliGpu {
 public:
  FakeKbase(FakeKernel& kernel, std::uint64_t gpu_id, std::uint16_t major, std::uint16_t minor)
      : has_vinstr(major == 10 || minor < (major == 11 ? 40 : 21)),
        has_prfcnt(major != 10 && minor >= (major == 11 ? 34 : 10)),
        kernel_(kernel),
        major_(major),
        minor_(minor) {
    id = gpu_id;
    kernel.nodes["/dev/mali0"] = [this] { return kernel_.install(std::make_shared<Node>(*this)); };
  }

  bool has_vinstr, has_prfcnt;
  /// SELinux refuses the calls that set up counters.
  bool filters_profiling = false;
  std::size_t bytes_cut_from_properties = 0;
  std::string interface_used;

 private:
  int open_vinstr(Bytes setup) {
    if (!has_vinstr) return -ENOTTY;
    if (!std::has_single_bit(setup.get(0)) || setup.get(0) > 32) return -EINVAL;
    if (setup.get(0) > most_buffers) return -ENOMEM;
    interface_used = "vinstr";
    return kernel_.install(std::make_shared<FakeVinstr>(*this, setup));
  }

  int open_prfcnt(Bytes in) {
    auto reader = std::make_shared<FakePrfcnt>(*this);
    if (const int result = reader->set_up(in); result < 0) return result;
    interface_used = "kinstr_prfcnt";
    return kernel_.install(reader);
  }

  int give_properties(Bytes in) const {
    std::vector<char> blob;
    const auto add = [&](std::uint32_t property, std::uint32_t size_code, std::uint64_t value) {
      const std::uint32_t key = property << 2 | size_code;
      blob.resize(blob.size() + 4 + (1U << size_code));
      std::memcpy(&blob[blob.size() - 4 - (1U << size_code)], &key, 4);
      std::memcpy(&blob[blob.size() - (1U << size_code)], &value, 1U << size_code);
    };
    add(6, 2, 800'000);
    add(15, 0, slices);
    add(999, 1, 7);
    add(29, 2, 7U << 24);
    add(55, id >> 32 != 0 ? 3 : 2, id);
    add(62, 2, core_groups.size());
    for (std::uint32_t i = 0; i < core_groups.size(); ++i) add(64 + i, 3, core_groups[i]);
    blob.resize(blob.size() - bytes_cut_from_properties);
    if (in.get(12) != 0 || (in.get(8) != 0 && in.get(8) < blob.size())) return -EINVAL;
    for (std::size_t i = 0; in.get(8) != 0 && i < blob.size(); ++i) in.follow(0).set<char>(i, blob[i]);
    return static_cast<int>(blob.size());
  }

  void give_legacy_properties(Bytes out) const {
    out.set(24, 800'000);
    out.set<std::uint8_t>(58, slices);
    out.set<std::uint64_t>(104, core_groups[0]);
    out.set(136, 7U << 24);
    out.set(240, static_cast<std::uint32_t>(id));
    out.set(268, static_cast<std::uint32_t>(core_groups.size()));
    for (std::size_t i = 0; i < core_groups.size(); ++i) out.set<std::uint64_t>(280 + 16 * i, core_groups[i]);
  }

  struct Node : File {
    explicit Node(FakeKbase& owner) : driver(owner) {}

    int ioctl(std::uint32_t request, std::uintptr_t argument) override {
      const Bytes in(argument);
      if (driver.major_ == 10) return legacy_ioctl(request, in);
      if (request == (driver.major_ == 11 ? 0xC0048000 : 0xC0048034))
        return step == 0 ? shake_hands(in) : -EPERM;
      if (request == 0x40048001 && step == 1) return in.get(0) == 2 ? (++step, 0) : -EINVAL;
      if (step != 2) return -EPERM;
      if (request == 0x40108003) return driver.give_properties(in);
      if (driver.filters_profiling) return -EACCES;
      if (request == 0x40148008) return driver.open_vinstr(in);
      if (request == 0xC0108038 && driver.has_prfcnt) return FakePrfcnt::enumerate(driver, in);
      return request == 0xC0108039 && driver.has_prfcnt ? driver.open_prfcnt(in) : -ENOTTY;
    }

    int shake_hands(Bytes version) {
      const bool same_major = version.get<std::uint16_t>(0) == driver.major_;
      version.set<std::uint16_t>(0, driver.major_);
      version.set<std::uint16_t>(
          2, same_major ? std::min(driver.minor_, version.get<std::uint16_t>(2)) : driver.minor_);
      ++step;
      return 0;
    }

    int legacy_ioctl(std::uint32_t request, Bytes in) {
      const auto is = [&](std::uint32_t number, std::uint32_t call) {
        return request == number && in.get(0) == call;
      };
      int status = 0;
      if (is(0xC0108000, 0) && step == 0) {
        shake_hands(in + 8);
      } else if (is(0xC0108212, 530) && step == 1) {
        ++step;
      } else if (is(0xC218820E, 526) && step == 2) {
        driver.give_legacy_properties(in);
      } else if (is(0xC0208224, 548) && step == 2) {
        status = driver.open_vinstr(in + 8);
        if (status >= 0) in.set<int>(28, status);
      } else {
        return -EINVAL;
      }
      in.set<int>(0, status < 0 ? 3 : 0);
      return 0;
    }

    FakeKbase& driver;
    /// 1 after the handshake, and 2 after the flags.
    int step = 0;
  };

  FakeKernel& kernel_;
  std::uint16_t major_, minor_;
};

}  // namespace zonetrace::counters::test
