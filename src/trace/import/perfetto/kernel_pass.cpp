#include <algorithm>
#include <array>
#include <span>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/time_order.hpp"
#include "trace/import/common/relay.hpp"
#include "trace/import/perfetto/bundle_decoder.hpp"
#include "trace/import/perfetto/kernel_index.hpp"
#include "trace/model/prefetch.hpp"

namespace zonetrace::trace::perfetto {
namespace {

/// Fills in what compact events leave out: the thread that was running, which the last switch named.
class RunningThreads {
 public:
  RunningThreads(const KernelData& data, KernelStore& store, const StringPool& strings)
      : store_(store), strings_(strings), has_switches_(data.has_compact_switches) {
    for (const Bundle& bundle : data.bundles)
      cpus_.resize(std::max<std::size_t>(cpus_.size(), bundle.cpu + 1U));
  }

  /// Events come in time order.
  void follow(Event& event) {
    Running& running = cpus_[event.cpu];
    const bool compact = event.task.tid == no_id;
    event.task.tid = compact ? running.side.task.tid : event.task.tid;
    if (auto* change = std::get_if<event::Switch>(&event.detail)) {
      const std::uint32_t next = compact ? KernelStore::side_in(event.payload) : none;
      if (compact) {
        if (running.id == none) running.id = store_.side_id(running.side, strings_);
        change->prev.tid = event.task.tid;
        event.payload = KernelStore::from(running.id, event.payload);
      }
      running = {{change->next, change->priority}, next};
    } else if (const auto* rename = std::get_if<event::Rename>(&event.detail)) [[unlikely]] {
      for (Running& other : cpus_) {
        if (other.side.task.tid == rename->task.tid) other = {{rename->task, other.side.priority}};
      }
    } else if (std::holds_alternative<event::Gap>(event.detail)) [[unlikely]] {
      running = {};
    } else if (running.side.task.tid == no_id && has_switches_) [[unlikely]] {
      running = {{event.task}};
    }
  }

 private:
  struct Running {
    Side side;
    std::uint32_t id = none;
  };

  KernelStore& store_;
  const StringPool& strings_;
  const bool has_switches_;
  std::vector<Running> cpus_;
};

/// One thread decodes and merges while another builds the tables. Building takes as long and cannot be
/// shared, so more threads would gain nothing.
// NOLINTNEXTLINE(*.Padding): it keeps the two threads apart
class KernelPass {
 public:
  KernelPass(KernelData& data, KernelStore& store, Model& model, Builder& builder,
             const ReadSettings& settings)
      : data_(data),
        model_(model),
        builder_(builder),
        settings_(settings),
        decoder_(model, store),
        running_(data, store, model.strings) {}

  void run() {
    run_relay(
        settings_.workers, pieces_.size(), [this](std::size_t slot) { return merge(pieces_[slot]); },
        [this](std::size_t slot) { build(pieces_[slot]); });
    const std::int64_t malformed = decoder_.malformed();
    model_.add_diagnostic(
        {"malformed_events", malformed, Harm::answers_may_be_wrong,
         text::format_count(malformed, "kernel event") + " with fields missing or damaged"});
  }

 private:
  /// Events in time order, and then the tasks that were listed before the next event.
  struct alignas(128) Piece {
    std::vector<Event> events;
    std::size_t count = 0;
    std::span<const TimedTask> listed;
  };

  /// A bundle's events that are not merged yet.
  struct Run {
    const Event* next = nullptr;
    const Event* end = nullptr;
    std::vector<Event> events;
  };

  // Bundles are sorted by their first events, so all that is earlier than the next one's can be merged.
  bool merge(Piece& piece) {
    piece.events.resize(settings_.window_size / 2 / sizeof(Event) + 1);
    piece.count = 0;
    piece.listed = {};
    const RunMerger::Key end = RunMerger::key_of(time_limit, 0);
    for (;;) {
      const auto& bundles = data_.bundles;
      const auto bundle_at = bundles.empty() ? end : RunMerger::key_of(bundles[0].first_ts, bundles[0].order);
      const auto listed_at = unlisted_.empty() ? end : RunMerger::key_of(unlisted_[0].ts, 0);
      merge_before(std::min(bundle_at, listed_at), piece);
      if (piece.count == piece.events.size()) return true;
      if (!unlisted_.empty() && (listed_at <= bundle_at || bundles.empty())) {
        const auto later = std::ranges::upper_bound(unlisted_, unlisted_[0].ts, {}, &TimedTask::ts);
        piece.listed = {unlisted_.begin(), later};
        unlisted_ = {later, unlisted_.end()};
        return true;
      }
      if (bundles.empty()) return piece.count > 0;
      start_run(bundles[0]);
      // The index shrinks as the tables grow.
      data_.bundles.pop_front();
    }
  }

  void start_run(const Bundle& bundle) {
    const std::size_t number = merger_.next_run();
    runs_.resize(std::max(runs_.size(), number + 1));
    Run& run = runs_[number];
    run.events.clear();
    decoder_.decode(bundle, run.events);
    run.next = run.events.data();
    run.end = run.next + run.events.size();
    if (run.next != run.end) merger_.add(run.next->ts, bundle.order);
  }

  void merge_before(RunMerger::Key limit, Piece& piece) {
    const std::span<Event> out = piece.events;
    std::size_t count = piece.count;
    for (RunMerger::Key first = merger_.first(); first < limit && count < out.size();) {
      Run& run = runs_[RunMerger::run_of(first)];
      prefetch_to_write_past(&out[count]);
      out[count++] = *run.next++;
      if (run.next != run.end) [[likely]] {
        __builtin_prefetch(run.next + 3);
        first = merger_.advance(first, run.next->ts);
      } else {
        first = merger_.end(first);
      }
    }
    piece.count = count;
  }

  void build(Piece& piece) {
    const auto events = std::span(piece.events).first(piece.count);
    for (Event& event : events) {
      prefetch_to_write_past(&event);
      running_.follow(event);
    }
    builder_.add(events);
    for (const TimedTask& listed : piece.listed) builder_.list(listed.task);
    settings_.progress(data_.file_size);
  }

  KernelData& data_;
  Model& model_;
  Builder& builder_;
  const ReadSettings& settings_;
  std::array<Piece, 12> pieces_;

  // Each thread's own state has cache lines of its own.
  alignas(128) BundleDecoder decoder_;
  RunMerger merger_;
  std::vector<Run> runs_;
  std::span<const TimedTask> unlisted_ = data_.listing;
  alignas(128) RunningThreads running_;
};

}  // namespace

void read_kernel_events(KernelData data, KernelStore& store, Model& model, Builder& builder,
                        const ReadSettings& settings) {
  KernelPass(data, store, model, builder, settings).run();
}

}  // namespace zonetrace::trace::perfetto
