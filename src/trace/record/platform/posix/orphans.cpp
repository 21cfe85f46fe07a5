#include "trace/record/process_tree.hpp"

namespace zonetrace::record {

void adopt_orphans(bool /*on*/) {}

}  // namespace zonetrace::record
