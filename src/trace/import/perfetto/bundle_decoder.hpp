#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/import/perfetto/bundle.hpp"
#include "trace/import/perfetto/kernel_store.hpp"
#include "trace/import/text/payload_decoder.hpp"

namespace zonetrace::trace::perfetto {

/// Turns bundles into the builder's events.
class BundleDecoder {
 public:
  BundleDecoder(Model& model, KernelStore& store) : model_(model), store_(store) {}

  /// Appends the events in time order. A compact one does not say who was running, so its tid is `no_id`.
  void decode(const Bundle& bundle, std::vector<Event>& events);
  /// Events so far that lacked something, and the rests of bundles that could not be read.
  std::int64_t malformed() const { return malformed_; }

 private:
  struct Kind {
    std::uint16_t id = 0;
    /// Null until an event of the kind is met.
    const kernel::EventType* type = nullptr;
  };

  /// The columns of one kind of compact event, and the time of the next.
  struct Columns {
    static constexpr std::uint64_t ended = ~std::uint64_t{0};
    std::uint64_t time = 0;
    Varints steps, tids, priorities, names;
    /// The outgoing state, or the target CPU.
    Varints details;
    Varints flags;

    void advance() { time = steps.empty() ? ended : time + steps.take(); }
  };

  struct Decoded {
    kernel::Meaning meaning;
    /// If the message holds it.
    Context context = Context::unknown;
  };

  void open_compact(std::string_view compact);
  void add_compact_before(std::uint64_t time, std::int32_t tid);
  void add_switch();
  void add_waking();
  Side take_side(Columns& columns);
  std::uint32_t side_id(const Side& side);

  void add_plain(std::string_view bytes);
  bool decode_message(const Field& message, std::string_view with_tag, Event& event);
  std::optional<std::int64_t> take_varying_field(const kernel::EventType& type, std::string_view message);
  bool decode_generic(std::string_view message, Event& event);
  Decoded decode_fields(const kernel::EventType& type, std::string_view message);
  Event& add(std::uint64_t time, std::int32_t tid, Context context = Context::unknown);
  void put_in_order(std::size_t first);

  Kind kind_of(std::uint32_t number);
  Kind new_kind(std::uint32_t number);

  Model& model_;
  KernelStore& store_;
  PayloadDecoder payloads_{model_.strings};
  std::vector<Kind> kinds_;
  Memo<Kind, 64> generic_kinds_;
  kernel::Names names_{model_.strings};
  kernel::Values values_;
  const kernel::EventType& switch_type_ = kernel::type_named("sched_switch");
  const kernel::EventType& waking_type_ = kernel::type_named("sched_waking");
  FlatMap<Side> side_ids_;
  /// Messages name symbols by id, so these hold for one generation.
  PayloadMemo<Decoded> decoded_;
  std::uint32_t generation_ = 0;
  std::int64_t malformed_ = 0;

  const Bundle* bundle_ = nullptr;
  std::vector<Event>* events_ = nullptr;
  std::string bytes_;
  std::string text_;
  std::vector<StringId> compact_names_;
  Columns switches_;
  Columns wakings_;
  std::uint64_t last_time_ = 0;
  bool in_order_ = true;
};

}  // namespace zonetrace::trace::perfetto
