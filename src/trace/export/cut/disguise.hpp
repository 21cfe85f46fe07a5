#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "trace/analysis/selector.hpp"

namespace zonetrace::trace::exporting {

/// People attach cuts to public bugs. So the apps that a cut was not asked for get neutral names, which tell
/// only their ids. The kernel's threads and Android's own services keep theirs, which every phone has.
class Disguise {
 public:
  /// With `keep_names`, or a filter that names no process or thread, it changes nothing.
  Disguise(const Selector& selector, bool keep_names);

  std::size_t hidden_threads() const { return hidden_count_; }
  std::string_view process_name(Upid upid) const {
    return shown(model_.processes[upid].name, process_names_[upid]);
  }
  std::string_view thread_name(Utid utid) const {
    return shown(model_.threads[utid].name, thread_names_[utid]);
  }
  /// With the neutral name in place of each hidden package, and of its classes.
  std::string text(std::string_view original) const;
  /// Likewise, and in each field that names a thread.
  std::string payload(std::string_view original, Timestamp ts) const;

 private:
  std::string_view shown(StringId name, std::string_view neutral) const {
    if (name == none) return "";
    return neutral.empty() ? model_.strings[name] : neutral;
  }
  /// What stands for this dotted name, with the class at its end; empty if it is to be kept.
  std::string_view alias_of(std::string_view word) const;

  const Model& model_;
  bool is_hiding_ = false;
  /// Empty where the name is kept.
  std::vector<std::string> process_names_;
  std::vector<std::string> thread_names_;
  std::map<std::pair<std::int32_t, Timestamp>, Utid> threads_by_tid_;
  /// By their whole names, and by the ends that the kernel has left of longer ones.
  std::map<std::string_view, Upid> packages_, package_ends_;
  std::set<std::string_view> kept_names_;
  /// The cut is of Android's own processes, whose markers speak of apps that need not be running.
  bool hides_unknown_packages_ = false;
  std::size_t hidden_count_ = 0;
};

}  // namespace zonetrace::trace::exporting
