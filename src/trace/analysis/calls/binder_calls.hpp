#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/analysis/rows_by_key.hpp"

namespace zonetrace::trace {

/// A binder transaction. All its parts are slices, or `none`.
struct BinderCall {
  /// The caller's `binder transaction` or `binder transaction async`.
  RowId slice = none;
  Utid utid = none;
  bool oneway = false;
  /// The server's `binder reply` or `binder async rcv`, and its thread.
  RowId server_slice = none;
  Utid server = none;
  /// The markers of AIDL or HIDL on each side.
  RowId client_marker = none;
  RowId server_marker = none;
  /// The longest of the server's other slices in it.
  RowId server_work = none;
};

/// The binder transactions of a trace. Making it takes one pass over the slices, and names are worked out
/// only when they are asked for.
class BinderCalls {
 public:
  explicit BinderCalls(const Model& model);

  const Model& model() const { return model_; }
  /// In time order.
  const std::vector<BinderCall>& all() const { return calls_; }
  /// The calls that the thread waited for, as indexes into all().
  Rows blocking_calls_of(Utid utid) const { return blocking_[utid]; }
  /// Those of them that begin in `span`.
  Rows blocking_calls_of(Utid utid, Interval span) const;
  /// The latest call that the thread has made by then, if it is still waiting for that; or null.
  const BinderCall* call_at(Utid utid, Timestamp ts) const;
  /// The call whose `slice` this is, or null.
  const BinderCall* call_of(RowId slice) const;

  /// `IWindowSession::relayout`, or else the base name of the server's work, or else `code 7`.
  std::string name_of(const BinderCall& call) const;
  /// The server's process, or its thread if that is all that is known. Empty if neither is.
  std::string_view server_name_of(const BinderCall& call) const;
  /// For a one-way call it is known only from the server's marker.
  std::optional<std::int64_t> server_dur_of(const BinderCall& call) const;

  /// What only the kernel's event says. It is read from the file.
  struct Address {
    std::optional<std::int64_t> code;
    std::optional<std::int64_t> pid;
  };
  Address address_of(const BinderCall& call) const;

 private:
  const Model& model_;
  std::vector<BinderCall> calls_;
  RowsByKey blocking_;
};

}  // namespace zonetrace::trace
