#include "trace/import/perfetto/kernel_store.hpp"

#include <iterator>

#include "trace/kernel/event_text.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace::perfetto {

KernelStore::KernelStore(std::shared_ptr<const InputFile> file)
    : file_(file ? std::make_unique<FileText>(std::move(file)) : nullptr), generations_{{0, 0}}, sides_(1) {
  side_ids_.put({}, 0);
}

std::uint64_t KernelStore::keep(std::vector<PackedText::Piece> bundle) {
  const std::uint64_t offset = packed_.size();
  for (PackedText::Piece& piece : bundle) piece.start += offset;
  packed_.append(std::move(bundle));
  return kept + offset;
}

void KernelStore::set_generation(std::uint64_t address, std::uint32_t generation) {
  const auto& [start, before] = *std::prev(generations_.upper_bound(address));
  if (before != generation || (start < kept) != (address < kept)) generations_[address] = generation;
}

void KernelStore::copy(std::uint64_t address, char* to, std::size_t size) const {
  if (address >= kept) return packed_.copy(address - kept, to, size);
  file_->copy(address, to, size);
}

std::uint32_t KernelStore::side_id(const Side& side, const StringPool& strings) {
  const std::lock_guard lock(sides_mutex_);
  std::uint32_t id = side_ids_.find(side);
  if (id == none) {
    id = static_cast<std::uint32_t>(sides_.size());
    if (id == side_limit) throw Failure("it names more than 268,435,455 threads, which is the limit");
    const std::string_view name = side.task.name == none ? "<...>" : strings.read_locked(side.task.name);
    sides_.push_back({std::string(name), side.task.tid, side.priority});
    side_ids_.put(side, id);
  }
  return id;
}

void KernelStore::append_compact(std::string& out, PayloadRef payload) const {
  static const kernel::EventType& waking = kernel::type_named("sched_waking");
  static const kernel::EventType& change = kernel::type_named("sched_switch");
  thread_local kernel::Values values;
  values.clear();
  const auto add_side = [this](std::uint64_t id) {
    const NamedSide& side = sides_[id];
    values.insert(values.end(), {{.text = side.name}, {side.tid}, {side.priority}});
    if (side.priority == Side::unknown_priority) values.back() = {};
    if (id == 0) values.assign(values.size(), {});
  };
  if (payload.offset() < compact_switch) {
    add_side(side_in(payload));
    values.insert(values.end(), {{}, {payload.size()}});
    return print(waking, values, out);
  }
  add_side((payload.offset() - compact_switch) >> side_bits << low_bits | payload.size() >> state_bits);
  values.push_back({.text = name_of(static_cast<State>(payload.size() & ((1U << state_bits) - 1)))});
  add_side(side_in(payload));
  print(change, values, out);
}

std::optional<std::string_view> KernelStore::read(PayloadRef payload, std::string& scratch) const {
  scratch.clear();
  if (payload.offset() >= compact_waking) {
    append_compact(scratch, payload);
    return scratch;
  }
  thread_local std::string bytes;
  const auto event = payload.offset() >= kept ? packed_.read({payload.offset() - kept, payload.size()}, bytes)
                                              : file_->read(payload, bytes);
  if (!event) return std::nullopt;
  try {
    const std::uint32_t generation = std::prev(generations_.upper_bound(payload.offset()))->second;
    for (const Field& message : Fields(*event)) text_.append(scratch, message, generation);
  } catch (const Damage&) {
    scratch.clear();
  }
  return scratch;
}

}  // namespace zonetrace::trace::perfetto
