#include <sys/prctl.h>

#include "trace/record/process_tree.hpp"

namespace zonetrace::record {

void adopt_orphans(bool on) { prctl(PR_SET_CHILD_SUBREAPER, on ? 1UL : 0UL); }

}  // namespace zonetrace::record
