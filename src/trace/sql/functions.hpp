#pragma once

#include <sqlite3.h>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// Adds arg(), percentile() and median(). The model must outlive the connection. Gives SQLite's status.
int create_functions(sqlite3* connection, const Model& model);

}  // namespace zonetrace::trace
