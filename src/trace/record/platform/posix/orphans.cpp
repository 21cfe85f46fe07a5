#include "trace/record/family.hpp"

namespace zonetrace::record {

void adopt_orphans(bool /*on*/) {}

}  // namespace zonetrace::record
