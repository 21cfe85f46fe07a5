// The counters of a GPU's driver, and the memory that Android's GPU service lists at the start.
#include <fmt/format.h>

#include <map>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/time_order.hpp"
#include "trace/import/perfetto/gpu_fields.hpp"
#include "trace/import/perfetto/packet_decoder.hpp"
#include "trace/model/gpu_names.hpp"

namespace zonetrace::trace::perfetto {
namespace {

std::string product_of_units(std::string_view spec, std::uint32_t number) {
  namespace f = field::gpu_spec;
  std::vector<std::string_view> units;
  each_varint(spec, number, [&](std::uint64_t unit) {
    if (unit != 0) units.push_back(unit < std::size(f::units) ? f::units[unit] : "?");
  });
  return fmt::to_string(fmt::join(units, f::times));
}

class GpuCounters final : public PacketDecoder {
 public:
  using PacketDecoder::PacketDecoder;

  bool read(const Envelope& packet, const Field& payload) override {
    if (payload.number == field::gpu_packet::counters) read_counters(packet, payload.bytes);
    if (payload.number == field::gpu_packet::memory) read_memory(packet.time, payload.bytes);
    return payload.number == field::gpu_packet::counters || payload.number == field::gpu_packet::memory;
  }

  void finish() override {
    // A driver may describe its counters again, in another sequence or after it has cleared its state.
    std::map<StringId, Series> by_name;
    for (const auto& [key, series] : series_) {
      const Spec spec = spec_for(key);
      const std::string name = spec.name.empty() ? fmt::format("GPU counter {}", key.id) : spec.name;
      const std::int32_t gpu = key.gpu != 0 ? key.gpu : spec.gpu;
      Series& joined = by_name[names_(gpu == 0 ? name : fmt::format("{} (GPU {})", name, gpu))];
      joined.spec = spec;
      joined.rows.insert(joined.rows.end(), series.begin(), series.end());
    }
    for (auto& [name, series] : by_name) complete(name, series);

    std::set<std::string_view> described, sampled;
    for (const auto& [key, spec] : specs_) described.insert(spec.name);
    for (const auto& [name, series] : by_name) {
      if (described.contains(series.spec.name)) sampled.insert(series.spec.name);
    }
    model_.add_diagnostic(
        {"unsampled_gpu_counters", std::ssize(described) - std::ssize(sampled), Harm::harmless,
         fmt::format("the driver describes {}, and {} of them were sampled",
                     text::format_count(std::ssize(described), "GPU counter"), sampled.size())});
  }

 private:
  struct Key {
    /// Both are 0 unless its descriptor is interned: other ids hold for the whole trace.
    std::uint32_t generation;
    std::uint64_t descriptor;
    std::uint32_t id;
    std::int32_t gpu;
    bool operator==(const Key&) const = default;
    bool operator<(const Key& b) const {
      return std::tie(generation, descriptor, id, gpu) < std::tie(b.generation, b.descriptor, b.id, b.gpu);
    }
  };

  struct Spec {
    std::string name;
    StringId unit = none;
    StringId description = none;
    bool looks_forwards = false;
    std::int32_t gpu = 0;
  };

  struct Series {
    Spec spec;
    /// Of the context's events.
    std::vector<RowId> rows;
  };

  void read_counters(const Envelope& packet, std::string_view message) {
    namespace f = field::gpu_counters;
    const Record<f::descriptor_iid> event(message);
    Key key{0, 0, 0, event[f::gpu].int32()};
    if (event[f::descriptor_iid]) {
      namespace held = field::gpu_interned_descriptor;
      key.generation = packet.sequence.generation;
      key.descriptor = event[f::descriptor_iid].value;
      const auto [known, is_new] = interned_gpus_.try_emplace({key.generation, key.descriptor}, key.gpu);
      if (is_new) {
        const Record<held::gpu> interned(context_.interned.message(
            {key.generation, field::gpu_interned::counter_descriptors, key.descriptor}));
        if (interned[held::gpu]) key.gpu = known->second = interned[held::gpu].int32();
        describe(key, interned[held::descriptor].bytes);
      }
      key.gpu = known->second;
    } else {
      describe(key, event[f::descriptor].bytes);
    }
    for (const Field& part : Fields(message)) {
      if (part.number != f::counter) continue;
      namespace c = field::gpu_counter;
      const Record<c::real> counter(part.bytes);
      if (packet.time.clock == none) throw Damage();
      const Field& value = counter[c::real] ? counter[c::real] : counter[c::integer];
      const bool real = value.number == c::real;
      if (!value || (real && !std::isfinite(value.real()))) continue;
      key.id = counter[c::id].uint32();
      series_[key].push_back(context_.add(
          packet.time, {.detail = app::Counter{.real = real, .value = value.int64(), .polled = true}}));
    }
  }

  void describe(Key key, std::string_view descriptor) {
    namespace f = field::gpu_spec;
    for (const Field& part : Fields(descriptor)) {
      if (part.number != field::gpu_descriptor::spec) continue;
      const Record<f::direction> spec(part.bytes);
      std::string unit = product_of_units(part.bytes, f::numerator);
      if (const std::string per = product_of_units(part.bytes, f::denominator); !per.empty())
        unit.append(unit.empty() ? "1/" : "/").append(per);
      const std::string_view about = spec[f::description].bytes;
      key.id = spec[f::id].uint32();
      specs_[key] = {std::string(spec[f::name].bytes), unit.empty() ? none : names_(unit),
                     about.empty() ? none : names_(fmt::format("{}: {}", gpu_counter_label, about)),
                     spec[f::direction].value == f::looks_forwards, key.gpu};
    }
  }

  /// A driver may name the GPU only in the descriptor's packet, or only in the others. A ring buffer may have
  /// lost the descriptor.
  Spec spec_for(Key key) const {
    auto found = specs_.find(key);
    key.gpu = INT32_MIN;
    if (found == specs_.end()) found = specs_.lower_bound(key);
    if (found == specs_.end()) return {};
    key.gpu = found->first.gpu;
    return found->first == key ? found->second : Spec();
  }

  // Unless its descriptor says otherwise, a value is that of the time since the sample before (Perfetto's
  // gpu_event_parser.cc, PushGpuCounterValue). A row of `counter` holds until the next, so each moves back by
  // one sample, and the first holds for no time.
  void complete(StringId name, Series& series) {
    sort_by_time(series.rows, [&](RowId row) { return context_.events[row].ts; });
    const StringId description =
        series.spec.description != none ? series.spec.description : names_(gpu_counter_label);
    for (std::size_t i = series.rows.size(); i-- > 0;) {
      const RowId row = series.rows[i];
      auto& counter = std::get<app::Counter>(context_.events[row].detail);
      counter.name = name;
      counter.unit = series.spec.unit;
      counter.description = description;
      if (i == 0 || series.spec.looks_forwards) continue;
      context_.events[row].ts = context_.events[series.rows[i - 1]].ts;
      context_.event_clocks[row] = context_.event_clocks[series.rows[i - 1]];
    }
  }

  void read_memory(Reading time, std::string_view message) {
    namespace f = field::gpu_memory;
    const Record<f::size> total(message);
    if (time.clock == none) throw Damage();
    const std::uint32_t gpu = total[f::gpu].uint32();
    const app::Counter counter{
        .name = gpu == 0 ? names_(gpu_memory_counter) : names_(fmt::format("{} {}", gpu_memory_counter, gpu)),
        .value = total[f::size].int64(),
        .unit = names_("bytes")};
    context_.add(time, {.pid = total[f::pid].id() > 0 ? total[f::pid].id() : no_id, .detail = counter});
  }

  kernel::Names names_{model_.strings};
  std::map<Key, Spec> specs_;
  std::map<Key, std::vector<RowId>> series_;
  /// By generation and iid, the GPU of each interned descriptor that has been read.
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::int32_t> interned_gpus_;
};

}  // namespace

std::unique_ptr<PacketDecoder> gpu_counter_decoder(PacketContext& context) {
  return std::make_unique<GpuCounters>(context);
}

}  // namespace zonetrace::trace::perfetto
