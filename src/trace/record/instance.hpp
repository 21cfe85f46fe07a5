#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "process/posix/descriptor.hpp"
#include "trace/record/record.hpp"

namespace zonetrace::record {

/// tracefs's folder of instances. If tracefs is not mounted, it is mounted for this process and its children.
/// Throws a trace::Failure that says what to do.
std::filesystem::path find_instances_folder();

/// A trace buffer of our own, with no event enabled, that lasts as long as this object.
class Instance {
 public:
  /// Also removes the instances that killed recorders left.
  explicit Instance(const Request& request);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance() { remove(); }

  /// For a process that runs no destructor.
  void remove();
  std::filesystem::path path_of(std::string_view file) const { return folder_ / file; }
  /// False, with errno, if the kernel lacks the file or refuses the value.
  bool try_set(std::string_view file, std::string_view value) const;
  void set(std::string_view file, std::string_view value) const;
  /// Takes the next lines out of the buffer; empty if there are none now.
  std::string_view take_text(std::span<char> room);
  std::int64_t lost_events() const;

 private:
  const Request& request_;
  std::filesystem::path folder_;
  /// Locked for as long as the recorder lives: a pid would not tell that across namespaces.
  process::Descriptor claim_;
  process::Descriptor pipe_;
};

}  // namespace zonetrace::record
