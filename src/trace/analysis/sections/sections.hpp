#pragma once

#include <string>
#include <vector>

#include "trace/analysis/findings/inquiry.hpp"

// What `summary` says of each subject that a trace holds beside its threads, such as memory or power.
namespace zonetrace::trace {

struct Section {
  /// None if the trace lacks the subject. The first stands alone on a full page, so it fits one line.
  std::vector<std::string> sentences;
  /// What shows more, if anything. It says FILE for the trace.
  std::string command;
};

#define ZT_SECTION(subject, function) Section function(Inquiry& inquiry);
#include "trace/analysis/sections/sections.inc"
#undef ZT_SECTION

/// Summary::sections.
Table sections_table(Inquiry& inquiry);

}  // namespace zonetrace::trace
