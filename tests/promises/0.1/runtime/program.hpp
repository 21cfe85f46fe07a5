#pragma once

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "../check.h"

using namespace std::chrono_literals;

inline std::string text_of(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

void use_profiler();
void use_disabled_zones();
void use_cpu();
void use_counters();
void use_tuners();
