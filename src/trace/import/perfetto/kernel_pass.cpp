#include "trace/import/perfetto/kernel_pass.hpp"

#include <algorithm>
#include <array>
#include <list>
#include <optional>

#include "runtime/text/quantities.hpp"
#include "trace/import/perfetto/bundle_decoder.hpp"
#include "trace/import/perfetto/run_merger.hpp"
#include "trace/import/pipeline.hpp"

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

/// Bundles are committed in the order of their first events, so all that is earlier than the next one's
/// can be merged and let go.
class KernelPass final : public PipelineStages {
 public:
  KernelPass(KernelData& data, KernelStore& store, Model& model, Builder& builder,
             const ReadSettings& settings)
      : data_(data),
        store_(store),
        model_(model),
        builder_(builder),
        settings_(settings),
        running_(data, store, model.strings),
        workers_(settings.workers),
        slots_(pipeline_slots(settings.workers)) {}

  void run() {
    run_pipeline(*this, workers_.size());
    release_before(RunMerger::key_of(time_limit, 0));
    std::int64_t malformed = 0;
    for (const Worker& worker : workers_) malformed += worker.decoder ? worker.decoder->malformed() : 0;
    model_.add_diagnostic(
        {"malformed_events", malformed, Harm::answers_may_be_wrong,
         text::format_count(malformed, "kernel event") + " with fields missing or damaged"});
  }

 private:
  struct alignas(128) Worker {
    std::vector<Bundle> bundles;
    std::optional<BundleDecoder> decoder;
  };

  struct alignas(128) Slot {
    std::vector<Bundle> bundles;
    std::vector<Event> events;
    /// Of each bundle's events.
    std::vector<std::size_t> ends;
  };

  /// A slot's events, for as long as the merger needs some of them.
  struct Held {
    std::vector<Event> events;
    std::uint32_t users = 0;
  };

  bool claim(std::size_t worker) override {
    std::vector<Bundle>& claimed = workers_[worker].bundles;
    claimed.clear();
    // An event is a few times larger decoded than in its bundle. The index shrinks as the tables grow.
    for (std::size_t bytes = 0; !data_.bundles.empty(); data_.bundles.pop_front()) {
      bytes += data_.bundles.front().size;
      if (!claimed.empty() && bytes > settings_.window_size / 8) break;
      claimed.push_back(data_.bundles.front());
    }
    return !claimed.empty();
  }

  void prepare(std::size_t worker, std::size_t index) override {
    auto& [bundles, decoder] = workers_[worker];
    if (!decoder) decoder.emplace(model_, store_);
    Slot& slot = slots_[index];
    slot.bundles.swap(bundles);
    slot.events.clear();
    slot.ends.clear();
    for (const Bundle& bundle : slot.bundles) {
      decoder->decode(bundle, slot.events);
      slot.ends.push_back(slot.events.size());
    }
  }

  void commit(std::size_t index) override {
    Slot& slot = slots_[index];
    if (held_.empty() || held_.front().users != 0) held_.emplace_front();
    held_.splice(held_.end(), held_, held_.begin());
    Held& held = held_.back();
    held.events.swap(slot.events);
    for (std::size_t i = 0, start = 0; i < slot.bundles.size(); start = slot.ends[i++]) {
      const Bundle& bundle = slot.bundles[i];
      release_before(RunMerger::key_of(bundle.first_ts, bundle.order));
      if (slot.ends[i] == start) continue;
      merger_.add(std::span(held.events).subspan(start, slot.ends[i] - start), bundle.order, held.users);
    }
    // The next in turn is looked at now, and goes to the back if a long bundle still holds it.
    for (int tries = 0; tries < 8 && held_.front().users != 0; ++tries) {
      held_.splice(held_.end(), held_, held_.begin());
    }
    settings_.progress(data_.file_size);
  }

  void release_before(RunMerger::Key limit) {
    for (; listed_ < data_.listing.size(); ++listed_) {
      const RunMerger::Key listed_at = RunMerger::key_of(data_.listing[listed_].ts, 0);
      if (listed_at > limit) break;
      merge_before(listed_at);
      builder_.list(data_.listing[listed_].task);
    }
    merge_before(limit);
  }

  void merge_before(RunMerger::Key limit) {
    for (std::span<Event> events; !(events = merger_.take_before(limit, merged_)).empty();) {
      for (Event& event : events) running_.follow(event);
      builder_.add(events);
    }
  }

  KernelData& data_;
  KernelStore& store_;
  Model& model_;
  Builder& builder_;
  const ReadSettings& settings_;
  RunningThreads running_;
  std::vector<Worker> workers_;
  std::vector<Slot> slots_;

  alignas(128) std::size_t listed_ = 0;
  RunMerger merger_;
  std::list<Held> held_;
  std::array<Event, 128> merged_;
};

}  // namespace

void read_kernel_events(KernelData data, KernelStore& store, Model& model, Builder& builder,
                        const ReadSettings& settings) {
  KernelPass(data, store, model, builder, settings).run();
}

}  // namespace zonetrace::trace::perfetto
