#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <bit>
#include <cerrno>
#include <cstring>
#include <functional>
#include <map>

#include "allocations.hpp"
#include "runtime/counters/gpu/sources.hpp"
#include "runtime/counters/perf/source.hpp"
#include "runtime/cpu/words.hpp"

// The fake drivers spell out request numbers and byte offsets, and share no struct with the library.
namespace zonetrace::counters::test {

inline std::int64_t fake_time = 0;
inline std::int64_t fake_now() { return fake_time; }

/// While it lives, each unsigned number or letter that a driver writes goes through `change`.
struct Tampering {
  explicit Tampering(std::function<std::uint64_t(std::uint64_t)> how) { change = std::move(how); }
  ~Tampering() { change = nullptr; }
  static inline std::function<std::uint64_t(std::uint64_t)> change;
};

/// The memory behind a pointer that a driver was given.
class Bytes {
 public:
  explicit Bytes(const void* start) : start_(static_cast<std::byte*>(const_cast<void*>(start))) {}
  explicit Bytes(std::uint64_t address) : Bytes(std::bit_cast<void*>(static_cast<std::uintptr_t>(address))) {}

  template <class T = std::uint32_t>
  T get(std::size_t offset) const {
    T value;
    std::memcpy(&value, start_ + offset, sizeof value);
    return value;
  }
  template <class T = std::uint32_t>
  void set(std::size_t offset, std::type_identity_t<T> value) const {
    // An int is a descriptor or says whether there is one, which no kernel gets wrong.
    if (Tampering::change && !std::is_same_v<T, int>) value = static_cast<T>(Tampering::change(value));
    std::memcpy(start_ + offset, &value, sizeof value);
  }
  Bytes follow(std::size_t offset) const { return Bytes(get<std::uint64_t>(offset)); }
  Bytes operator+(std::size_t offset) const { return Bytes(start_ + offset); }

 private:
  std::byte* start_;
};

struct File {
  virtual ~File() = default;
  virtual int ioctl(std::uint32_t /*request*/, std::uintptr_t /*argument*/) { return -ENOTTY; }
  virtual int read(void* /*buffer*/, std::size_t /*size*/) { return -EINVAL; }
  virtual int poll() { return 0; }
  std::vector<std::byte> mappable;
};

/// The length of a mapping as a driver sees it.
inline std::size_t whole_pages(std::size_t size) { return (size + 4095) / 4096 * 4096; }

/// A device: descriptors, mappings, sysfs and a clock. Whatever is still held at its end fails the test.
class FakeKernel final : public Kernel {
 public:
  ~FakeKernel() override { expect_nothing_held(); }
  void expect_nothing_held() const {
    EXPECT_EQ(open_.size(), 0U) << "descriptors";
    EXPECT_EQ(mapped_.size(), 0U) << "mappings";
  }

  cpu::FileMap files;
  std::map<std::string, std::function<int()>> nodes;
  std::function<int(Bytes attributes, int tid, int cpu, int leader)> open_event;
  bool is_arm = false;
  const cpu::Info& (*cpu_info)() = nullptr;
  /// The call with this number fails.
  int calls = 0, failing_call = -1;

  int install(std::shared_ptr<File> file) {
    open_[++last_file_] = std::move(file);
    return last_file_;
  }
  File& at(int file) { return *open_.at(file); }
  std::size_t open_count() const { return open_.size(); }

  Sources sources() {
    source_ = std::make_unique<cpu::MemorySource>(files);
    const Machine machine{*this, *source_, fake_now, is_arm, cpu_info};
    Sources all;
    all.push_back(perf::make_source(machine));
    add_gpu_sources(machine, all);
    return all;
  }
  CounterSet count(const std::vector<std::string>& names, const Options& options = {}) {
    return *open_set(sources(), fake_now, names, options);
  }

  int open(const char* path, bool writable) override {
    return call([&] {
      if (nodes.contains(path)) return writable ? nodes[path]() : -EACCES;
      return files.contains(path + 1) ? install(std::make_shared<Text>(files[path + 1])) : -ENOENT;
    });
  }
  int perf_event_open(const perf::Attributes& attributes, int tid, int cpu, int leader) override {
    return call([&] { return open_event ? open_event(Bytes(&attributes), tid, cpu, leader) : -ENOSYS; });
  }
  void close(int file) override { EXPECT_EQ(open_.erase(file), 1U); }
  int ioctl(int file, std::uint32_t request, std::uintptr_t argument) override {
    return call([&] { return at(file).ioctl(request, argument); });
  }
  int read(int file, void* buffer, std::size_t size) override {
    return call([&] { return at(file).read(buffer, size); });
  }
  int reread(int file, void* buffer, std::size_t size) override { return read(file, buffer, size); }
  int map(int file, std::size_t size, const std::byte*& address) override {
    return call([&] {
      if (size == 0 || whole_pages(size) > at(file).mappable.size()) return -EINVAL;
      mapped_[address = at(file).mappable.data()] = {open_[file], size};
      return 0;
    });
  }
  void unmap(const std::byte* address, std::size_t size) override {
    EXPECT_EQ(mapped_.at(address).second, size);
    mapped_.erase(address);
  }
  int poll(int file, int milliseconds) override {
    EXPECT_GE(milliseconds, 0) << "it would wait for ever";
    return call([&] { return at(file).poll(); });
  }

 private:
  struct Text : File {
    explicit Text(const std::string& shown) : text(shown) {}
    int read(void* buffer, std::size_t size) override {
      return static_cast<int>(text.copy(static_cast<char*>(buffer), size));
    }
    const std::string& text;
  };

  /// What a driver allocates is not the library's doing.
  template <class Call>
  int call(Call body) {
    const long before = allocations;
    const int result = calls++ == failing_call ? -EIO : body();
    allocations = before;
    return result;
  }

  std::unique_ptr<cpu::Source> source_;
  std::map<int, std::shared_ptr<File>> open_;
  std::map<const std::byte*, std::pair<std::shared_ptr<File>, std::size_t>> mapped_;
  int last_file_ = 2;
};

/// "12, 7 (0.50), no such event": each value with its share if that is not 1, or else its reason.
inline std::string shown(std::span<const Reading> readings) {
  std::string text;
  for (const Reading& reading : readings) {
    char number[64];
    std::snprintf(number, sizeof number, reading.share < 1 ? "%.12g (%.2f)" : "%.12g",
                  reading.value.value_or(0), reading.share);
    EXPECT_NE(reading.value.has_value(), !reading.reason.empty()) << reading.name;
    text.append(text.empty() ? "" : ", ").append(reading.value ? number : reading.reason);
  }
  return text;
}

/// Samples, which must not allocate.
inline std::string sampled(CounterSet& set) {
  const long before = allocations;
  const std::span<const Reading> readings = set.sample();
  const long after = allocations;
  EXPECT_EQ(after, before);
  return shown(readings);
}

/// Fails each system call of a set's life in turn. A value must then be right or missing, and nothing held.
inline void fail_each_call(FakeKernel& kernel, const std::vector<std::string>& names,
                           const std::function<void()>& work, const std::vector<double>& expected) {
  kernel.failing_call = -1;
  for (int failing = 0; kernel.failing_call < kernel.calls; ++failing) {
    kernel.calls = 0;
    kernel.failing_call = failing;
    {
      CounterSet set = kernel.count(names);
      work();
      const std::span<const Reading> readings = set.sample();
      for (std::size_t i = 0; i < names.size(); ++i)
        EXPECT_EQ(readings[i].value.value_or(expected[i]), expected[i]) << names[i] << ", call " << failing;
      if (kernel.calls <= failing) {
        EXPECT_GT(failing, 4);
        for (const Reading& reading : readings) EXPECT_EQ(reading.reason, "");
      }
    }
    kernel.expect_nothing_held();
  }
}

}  // namespace zonetrace::counters::test
