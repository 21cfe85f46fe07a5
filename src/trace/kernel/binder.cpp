#include "trace/kernel/declaration.hpp"

namespace zonetrace::trace::kernel {
namespace {

Meaning binder_transaction(Names&, std::int64_t id, Unused, std::int32_t to_pid, Unused, std::int64_t reply,
                           std::int64_t flags) {
  using Kind = event::BinderSend::Kind;
  // TF_ONE_WAY, in include/uapi/linux/android/binder.h.
  constexpr std::int64_t one_way = 1;
  return event::BinderSend{id, to_pid,
                           reply != 0               ? Kind::reply
                           : (flags & one_way) != 0 ? Kind::one_way
                                                    : Kind::call};
}

Meaning binder_transaction_received(Names&, std::int64_t id) { return event::BinderReceive{id}; }

}  // namespace

std::span<const Declaration> binder_events() {
  static constexpr Declaration events[] = {
      {.number = 50,
       .name = "binder/binder_transaction",
       .format = "transaction={debug_id=1:int} dest_node={target_node=2:int} dest_proc={to_proc=3:int} "
                 "dest_thread={to_thread=4:int} reply={5:int} flags=0x{7:hex} code=0x{6:hex}",
       .meaning = means<binder_transaction>,
       .recurs = Recurs::but_for_first_field},
      {.number = 51,
       .name = "binder/binder_transaction_received",
       .format = "transaction={debug_id=1:int}",
       .meaning = means<binder_transaction_received>,
       .recurs = Recurs::but_for_first_field},
  };
  return events;
}

}  // namespace zonetrace::trace::kernel
