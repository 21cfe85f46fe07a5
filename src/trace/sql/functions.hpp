#pragma once

#include <sqlite3.h>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// Adds arg(), help(), percentile() and median(). The model must outlive them. Gives SQLite's status.
int create_functions(sqlite3* connection, const Model& model);

}  // namespace zonetrace::trace
