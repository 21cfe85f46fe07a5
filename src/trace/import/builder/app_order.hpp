#pragma once

#include <vector>

#include "trace/import/builder/app_event.hpp"

namespace zonetrace::trace {

/// The rows of `events` in the order that the builder needs: by time, and parents before their children.
/// It also decides which begin each async end belongs to, and sets their tracks and keys to match.
std::vector<RowId> put_in_order(ColumnArray<AppEvent>& events, const StringPool& strings);

}  // namespace zonetrace::trace
