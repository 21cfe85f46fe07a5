#pragma once

#include <cstdint>
#include <vector>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// Whose work a thread does.
enum class Party : std::uint8_t {
  program,
  kernel,
  /// What takes the trace or a profile, with adb and the shell tools that it runs.
  recorder,
  /// What drives a test: an instrumentation runner, UI Automator or monkey, but not the app under test.
  harness,
};

/// What each thread is there for, by its name and its markers. It takes one pass over the slices to make.
class Roles {
 public:
  explicit Roles(const Model& model);

  /// It is a trace of an Android device.
  bool is_android() const { return is_android_; }

  Party party_of(Utid utid) const { return threads_[utid].party; }
  Party party_of_process(Upid upid) const { return processes_[upid]; }

  // These are false for `none`, and for all but a program's threads.

  /// The trace follows it all the time, and its delays may matter to someone.
  bool can_be_victim(Utid utid) const { return utid != none && threads_[utid].can_be_victim; }
  bool is_main_thread(Utid utid) const { return utid != none && threads_[utid].is_main; }
  /// It runs Choreographer's callbacks. Most such threads are main threads.
  bool is_ui_thread(Utid utid) const { return utid != none && threads_[utid].is_ui; }
  /// It draws or presents frames: Android's RenderThread, or a frame thread of a game engine or of Flutter.
  bool is_render_thread(Utid utid) const { return utid != none && threads_[utid].is_render; }
  /// One of those three, so that a user may feel its delays.
  bool is_main_or_render_thread(Utid utid) const {
    return is_main_thread(utid) || is_ui_thread(utid) || is_render_thread(utid);
  }
  /// It has slices of its own making.
  bool has_zones(Utid utid) const { return utid != none && threads_[utid].has_zones; }

 private:
  struct OfThread {
    Party party = Party::program;
    bool can_be_victim = false;
    bool is_main = false;
    bool is_ui = false;
    bool is_render = false;
    bool has_zones = false;
  };

  void read_markers(const Model& model);
  void find_parties(const Model& model);
  void find_main_threads(const Model& model);

  bool is_android_ = false;
  std::vector<OfThread> threads_;
  std::vector<Party> processes_;
};

}  // namespace zonetrace::trace
