#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/files/open_file.hpp"
#include "zonetrace/c/error.h"
#include "zonetrace/result.hpp"

// Between C's text, statuses and pointers and those of C++. What C is given borrows from what its handle
// keeps.
namespace zonetrace::c_api {

inline std::string_view text_of(const char* text) { return text != nullptr ? text : ""; }

inline std::filesystem::path path_of(const char* utf8) { return files::utf8_path(text_of(utf8)); }

inline const char* text_or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

template <class View>
const View* at_or_null(const std::vector<View>& views, std::size_t index) {
  return index < views.size() ? &views[index] : nullptr;
}

template <class T>
int status_of(const Result<T>& result, zt_error* error) {
  if (result) return 0;
  if (error == nullptr) return -1;
  const std::string& message = result.error().message;
  std::size_t size = message.copy(error->message, sizeof error->message - 1);
  while (size > 0 && (message[size] & 0xc0) == 0x80) --size;
  error->message[size] = '\0';
  return -1;
}

}  // namespace zonetrace::c_api
