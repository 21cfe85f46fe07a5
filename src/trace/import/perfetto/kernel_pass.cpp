#include "trace/import/perfetto/kernel_pass.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "runtime/text/quantities.hpp"
#include "trace/import/perfetto/bundle_decoder.hpp"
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

/// A time, and below it the bundle's place in the file.
using MergeKey = unsigned __int128;
MergeKey merge_key(Timestamp ts, std::uint32_t order) { return static_cast<MergeKey>(ts) << 64 | order; }

/// Bundles are committed in the order of their first events, so all that is earlier than the next one's
/// can be merged and let go.
class KernelPass final : public PipelineStages {
 public:
  KernelPass(const KernelData& data, KernelStore& store, Model& model, Builder& builder,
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
    release_before(merge_key(time_limit, 0));
    std::int64_t malformed = 0;
    for (const Worker& worker : workers_) malformed += worker.decoder ? worker.decoder->malformed() : 0;
    model_.add_diagnostic(
        {"malformed_events", malformed, Harm::answers_may_be_wrong,
         text::format_count(malformed, "kernel event") + " with fields missing or damaged"});
  }

 private:
  struct alignas(128) Worker {
    std::span<const Bundle> bundles;
    std::optional<BundleDecoder> decoder;
  };

  struct alignas(128) Slot {
    std::span<const Bundle> bundles;
    std::vector<std::vector<Event>> events;
  };

  /// What is left of a bundle's events.
  struct Run {
    MergeKey key;
    const Event* next;
    const Event* end;
    std::uint32_t buffer;
  };

  bool claim(std::size_t worker) override {
    const std::size_t first = claimed_;
    // An event is a few times larger decoded than in its bundle.
    for (std::size_t bytes = 0; claimed_ < data_.bundles.size() && bytes <= settings_.window_size / 4;) {
      bytes += data_.bundles[claimed_++].size;
    }
    workers_[worker].bundles = std::span(data_.bundles).subspan(first, claimed_ - first);
    return claimed_ > first;
  }

  void prepare(std::size_t worker, std::size_t index) override {
    auto& [bundles, decoder] = workers_[worker];
    if (!decoder) decoder.emplace(model_, store_);
    Slot& slot = slots_[index];
    slot.bundles = bundles;
    if (slot.events.size() < bundles.size()) slot.events.resize(bundles.size());
    for (std::size_t i = 0; i < bundles.size(); ++i) decoder->decode(bundles[i], slot.events[i]);
  }

  void commit(std::size_t index) override {
    Slot& slot = slots_[index];
    for (std::size_t i = 0; i < slot.bundles.size(); ++i) {
      const Bundle& bundle = slot.bundles[i];
      release_before(merge_key(bundle.first_ts, bundle.order));
      add_run(slot.events[i], bundle.order);
      decoded_bytes_ += bundle.size;
    }
    settings_.progress(decoded_bytes_);
  }

  /// Leaves a used buffer in place of `events`.
  void add_run(std::vector<Event>& events, std::uint32_t order) {
    if (events.empty()) return;
    if (free_buffers_.empty()) {
      free_buffers_.push_back(static_cast<std::uint32_t>(buffers_.size()));
      buffers_.emplace_back();
    }
    std::vector<Event>& buffer = buffers_[free_buffers_.back()];
    buffer.swap(events);
    runs_.push_back(
        {merge_key(buffer[0].ts, order), buffer.data(), buffer.data() + buffer.size(), free_buffers_.back()});
    free_buffers_.pop_back();
    std::push_heap(runs_.begin(), runs_.end(), [](const Run& a, const Run& b) { return a.key > b.key; });
  }

  void release_before(MergeKey limit) {
    for (; listed_ < data_.listing.size() && merge_key(data_.listing[listed_].ts, 0) <= limit; ++listed_) {
      merge_before(merge_key(data_.listing[listed_].ts, 0));
      builder_.list(data_.listing[listed_].task);
    }
    merge_before(limit);
  }

  void merge_before(MergeKey limit) {
    std::size_t count = 0;
    while (!runs_.empty() && runs_[0].key < limit) {
      Run run = runs_[0];
      running_.follow(merged_[count] = *run.next++);
      if (++count == merged_.size()) builder_.add(std::span(merged_).first(std::exchange(count, 0)));
      if (run.next != run.end) [[likely]] {
        run.key = merge_key(run.next->ts, static_cast<std::uint32_t>(run.key));
      } else {
        free_buffers_.push_back(run.buffer);
        run = runs_.back();
        runs_.pop_back();
        if (runs_.empty()) break;
      }
      replace_first(run);
    }
    builder_.add(std::span(merged_).first(count));
  }

  void replace_first(const Run& run) {
    std::size_t at = 0;
    for (std::size_t child = 1; child < runs_.size(); child = 2 * at + 1) {
      child += child + 1 < runs_.size() && runs_[child + 1].key < runs_[child].key ? 1 : 0;
      if (run.key < runs_[child].key) break;
      runs_[std::exchange(at, child)] = runs_[child];
    }
    runs_[at] = run;
  }

  const KernelData& data_;
  KernelStore& store_;
  Model& model_;
  Builder& builder_;
  const ReadSettings& settings_;
  RunningThreads running_;
  std::vector<Worker> workers_;
  std::vector<Slot> slots_;
  std::size_t claimed_ = 0;

  alignas(128) std::size_t listed_ = 0;
  std::uint64_t decoded_bytes_ = 0;
  /// A heap, with the earliest first.
  std::vector<Run> runs_;
  std::vector<std::vector<Event>> buffers_;
  std::vector<std::uint32_t> free_buffers_;
  std::array<Event, 128> merged_;
};

}  // namespace

void read_kernel_events(const KernelData& data, KernelStore& store, Model& model, Builder& builder,
                        const ReadSettings& settings) {
  KernelPass(data, store, model, builder, settings).run();
}

}  // namespace zonetrace::trace::perfetto
