#pragma once

#include "trace/export/cut/choice.hpp"

namespace zonetrace::trace::exporting {

/// A frame or an app's start is judged from several slices, often of several threads. Half of one would be
/// judged wrongly, so a cut holds all of them or, where its time range divides them, marks them as clipped.
void keep_verdicts_whole(const Selector& selector, Choice& choice);

}  // namespace zonetrace::trace::exporting
