#pragma once

#include <cstdio>

#include "zonetrace/c/error.h"
#include "zonetrace/result.hpp"

namespace zonetrace::c_api {

/// Turns a Result into the status and message of the C API.
template <class T>
int status_of(const Result<T>& result, zt_error* error) {
  if (result) return 0;
  if (error != nullptr) {
    std::snprintf(error->message, sizeof error->message, "%s", result.error().message.c_str());
  }
  return -1;
}

}  // namespace zonetrace::c_api
