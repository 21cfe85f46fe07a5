#pragma once

#include <string>
#include <zonetrace/trace.hpp>

#include "../check.h"

inline const std::string player = STORED "/player.txt";

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

inline zonetrace::TextSink into(std::string& text) {
  return [&text](std::string_view piece) {
    text += piece;
    return zonetrace::Result<void>();
  };
}

void use_tables();
void use_questions(const zonetrace::Trace& trace);
void use_comparisons(const zonetrace::Trace& trace);
void use_exports(const zonetrace::Trace& trace);
