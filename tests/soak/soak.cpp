// Uses all of the runtime library at once, for as long as it is told to: soak SECONDS FOLDER.
// It runs in short rounds. Between two, only the main thread lives, so counts and memory can be exact.
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <thread>

#include "footprint.hpp"
#include "zonetrace/cpu.hpp"
#include "zonetrace/profiler.hpp"
#include "zonetrace/tuner.hpp"

namespace {

using namespace std::chrono_literals;
using namespace zonetrace;
using Steady = std::chrono::steady_clock;

constexpr auto round_length = 200ms;
constexpr int steps_of_a_job = 8;
/// More than the profiler keeps apart, so that its archive is full before memory is first measured.
constexpr int warm_up_threads = 100;
/// For what fills slowly up to a bound: histograms, the tuners' evidence and the allocator's caches.
constexpr std::int64_t allowed_growth = 128 << 10;

void require(bool holds, const std::string& what) {
  if (holds) return;
  std::cerr << "soak: " + what + "\n";
  std::_Exit(1);
}

void require(const Result<void>& result) { require(result.ok(), result ? "" : result.error().message); }

/// Ordered by fences, which ThreadSanitizer ignores. Any other order would hide the library's races from it.
class Tally {
 public:
  std::int64_t add() {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    const std::int64_t before = count_.fetch_add(1, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return before;
  }
  std::int64_t get() const {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    const std::int64_t count = count_.load(std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return count;
  }

 private:
  std::atomic<std::int64_t> count_ = 0;
};

std::int64_t calls_of(const Profile& profile, std::string_view name) {
  std::uint64_t calls = 0;
  for (const PathStats& path : profile.paths()) calls += path.name == name ? path.calls : 0;
  return static_cast<std::int64_t>(calls);
}

void require_calls(const Profile& profile, const std::string& name, std::int64_t least, std::int64_t most) {
  const std::int64_t calls = calls_of(profile, name);
  require(least <= calls && calls <= most, name + " has " + std::to_string(calls) + " calls, and not " +
                                               std::to_string(least) + " to " + std::to_string(most));
}

/// Each job is a zone of two profilers: the default one, which is reset all the time, and one that never is.
class Soak {
 public:
  explicit Soak(const std::filesystem::path& folder) : folder_(folder), markers_(folder / "markers.txt") {
    std::filesystem::create_directories(folder);
    std::ofstream(markers_, std::ios::trunc).close();
    require(kept_.start_timeline(16));
    require(profiler().set_budget("job", 200us, folder_ / "slow.json", 3));
    for (int i = 0; i < warm_up_threads; ++i) visit();
  }

  void round() {
    const auto end = Steady::now() + round_length;
    const auto repeat = [&](void (Soak::*step)()) {
      do {
        (this->*step)();
      } while (Steady::now() < end);
    };
    std::vector<std::thread> threads;
    for (const auto step : {&Soak::job, &Soak::visit, &Soak::pass_a_fiber_on, &Soak::reset_and_count,
                            &Soak::report, &Soak::flip_switches, &Soak::manage_tuners})
      threads.emplace_back(repeat, step);
    repeat(&Soak::job);
    for (std::thread& thread : threads) thread.join();
    check_at_rest();
  }

  void print_counts() const {
    std::cout << ended_.get() << " jobs of " << 3 + 2 * steps_of_a_job << " zones, " << visitors_.get()
              << " threads, " << snapshots_.get() << " snapshots, " << resets_.get() << " resets, "
              << kept_.ticks() << " samples, " << marker_lines_ << " markers\n";
  }

 private:
  void job() {
    const std::int64_t number = begun_.add();
    {
      ZT_ZONE("job");
      ZT_ZONE_ON(kept_, "job");
      // No name comes twice, so these run into the cap on paths.
      ZT_ZONE_DYNAMIC("request " + std::to_string(number));
      for (int i = 0; i < steps_of_a_job; ++i) {
        ZT_ZONE("step");
        const Zone step(kept_, "step", i == 0 && number % 16 == 0 ? ZoneDetail::why : ZoneDetail::time);
      }
      const Pick pick = counted_.pick();
      counted_.report(pick, static_cast<double>(1 + pick.index));
      if (number % 8 == 0) fit_.run({.size = static_cast<std::uint64_t>(number % 5)}, [](int, int) {});
      if (number % 8 == 4) budget_.run([](int) {});
    }
    ended_.add();
  }

  void on_new_thread(const std::function<void()>& work) {
    std::thread([&] {
      kept_.name_thread("visitor");
      profiler().name_thread("visitor " + std::to_string(visitors_.add()));
      work();
      kept_.enter("left open");
    }).join();
  }

  void visit() {
    on_new_thread([&] {
      for (int i = 0; i < 4; ++i) job();
      ZT_ZONE_COUNTERS("counted");
      require(!cpu::info().cpus.empty(), "there is no CPU");
      Profiler own({.percentiles = false});
      ZT_ZONE_ON(own, "own");
      require_calls(own.snapshot(), "own", 1, 1);
    });
  }

  void pass_a_fiber_on() {
    ZoneStack on_kept(kept_, "fiber"), on_default("fiber");
    for (const bool is_first : {true, false}) {
      on_new_thread([&] {
        kept_.switch_stack(&on_kept);
        profiler().switch_stack(&on_default);
        if (is_first) kept_.enter("task");
        job();
        if (!is_first) kept_.leave();
        kept_.switch_stack(nullptr);
      });
    }
    kept_.add_span("GPU", "frame;pass", Steady::now(), 1ms);
    fibers_.add();
  }

  /// A job that ran wholly between the reset and the snapshot must count, and one wholly outside must not.
  void reset_and_count() {
    const std::int64_t ended_before = ended_.get();
    resets_.add() % 2 == 0 ? profiler().reset() : profiler().reset({.max_paths = 32});
    const std::int64_t begun_before = begun_.get();
    std::this_thread::sleep_for(2ms);
    const std::int64_t ended = ended_.get();
    const Profile profile = snapshot(profiler());
    require_calls(profile, "job", ended - begun_before, begun_.get() - ended_before);
  }

  void report() {
    const std::int64_t ended = ended_.get();
    const Profile profile = snapshot(kept_);
    require_calls(profile, "job", ended, begun_.get());
    require(!profile.explain().empty() && !snapshot(profiler()).json().empty(), "a report is empty");
    require(kept_.write_timeline(folder_ / "kept.json"));
    require(profiler().write_timeline(folder_ / "default.json"));
    std::this_thread::sleep_for(5ms);
  }

  /// Each switch has a period of its own, so that all combinations come up.
  void flip_switches() {
    const std::int64_t turn = flips_.add();
    for (Profiler* each : {&kept_, &profiler()}) {
      turn % 7 == 6 ? each->stop_sampling() : require(each->start_sampling(500us));
      turn % 2 == 1 ? each->stop_timeline() : require(each->start_timeline(turn % 4 == 0 ? 16 : 24));
      turn % 3 > 0 ? each->stop_markers() : require(each->start_markers(markers_));
      each->set_mode(turn % 5 == 4 ? ZoneMode::sampled : ZoneMode::timed);
    }
    std::this_thread::sleep_for(3ms);
  }

  void manage_tuners() {
    require(fit_.save(folder_ / "tuners.json"));
    require(fit_.load(folder_ / "tuners.json"));
    require(!counted_.explain().empty() && !budget_.explain().empty(), "a tuner explains nothing");
    budget_.reset();
    std::this_thread::sleep_for(10ms);
  }

  Profile snapshot(const Profiler& of) {
    snapshots_.add();
    return of.snapshot();
  }

  void check_at_rest() {
    const Profile profile = snapshot(kept_);
    require_calls(profile, "job", ended_.get(), ended_.get());
    require_calls(profile, "step", steps_of_a_job * ended_.get(), steps_of_a_job * ended_.get());
    for (const char* name : {"task", "pass"}) require_calls(profile, name, fibers_.get(), fibers_.get());
    require_calls(profile, "left open", visitors_.get(), visitors_.get());
    const std::string runs = "{\"runs\":" + std::to_string(ended_.get()) + ",";
    require(counted_.json().find(runs) != std::string::npos, "the tuner lost a run: " + counted_.json());
    check_markers();

    // The default profiler then holds the same after each round.
    profiler().reset({.max_paths = 32});
    job();
    require_calls(profiler().snapshot(), "job", 1, 1);
  }

  void check_markers() {
    std::int64_t open = 0;
    std::ifstream lines(markers_);
    for (std::string line; std::getline(lines, line); ++marker_lines_) {
      require(line.starts_with("B|") || line.starts_with("E|"), "a marker is torn: " + line);
      open += line[0] == 'B' ? 1 : -1;
    }
    require(open == 0, std::to_string(open) + " markers have no end");
    std::filesystem::resize_file(markers_, 0);
  }

  std::filesystem::path folder_, markers_;
  Profiler kept_;
  Choice counted_{"counted", {"a", "b", "c"}};
  Fit fit_{"fit", {{"x", 1, 4}, {"y", 1, 4}}};
  Budget budget_{"budget", {"quality", 1, 8}, 10us};
  Tally begun_, ended_, visitors_, fibers_, snapshots_, resets_, flips_;
  std::int64_t marker_lines_ = 0;
};

void print(const char* when, const Footprint& footprint) {
  std::cout << when << ": " << (footprint.heap_bytes >> 10) << " KiB of heap, "
            << (footprint.resident_bytes >> 10) << " KiB resident, " << footprint.open_files
            << " open files\n"
            << std::flush;
}

}  // namespace

int main(int count, char** arguments) {
  const std::chrono::duration<double> length(count == 3 ? std::strtod(arguments[1], nullptr) : 0);
  require(length > 0s, "usage: soak SECONDS FOLDER");
  const auto start = Steady::now();
  Soak soak(arguments[2]);
  const auto run_until = [&](double share) {
    do {
      soak.round();
    } while (Steady::now() < start + share * length);
    return Footprint::now();
  };
  const Footprint early = run_until(0.2);
  print("after a fifth", early);
  const Footprint late = run_until(1);
  print("at the end", late);
  soak.print_counts();
  require(late.heap_bytes - early.heap_bytes <= allowed_growth, "the heap grew");
  require(late.open_files <= early.open_files, "files were left open");
}
