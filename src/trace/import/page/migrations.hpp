#pragma once

#include "trace/import/page/stored_columns.hpp"

namespace zonetrace::trace::page {

/// Gives the columns of a page of version 1 the names and shapes of version 2.
void migrate_from_version_1(StoredColumns& stored);

}  // namespace zonetrace::trace::page
