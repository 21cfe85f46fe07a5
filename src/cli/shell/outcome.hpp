#pragma once

#include "zonetrace/result.hpp"

// How a command ends.
namespace zonetrace::cli {

enum class Exit {
  done = 0,
  failed = 1,
  wrong_usage = 2,
  threshold_passed = 3,
  command_failed = 4,
  cannot_tell = 5
};

inline Error misuse(std::string message) { return {std::move(message), ErrorKind::bad_argument}; }

/// The value. An Error is thrown, which ends the command unless caught() makes a Result of it again.
template <class T>
T checked(Result<T> result) {
  if (!result) throw Error(result.error());
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

template <class T, class Work>
Result<T> caught(const Work& work) try {
  return work();
} catch (const Error& error) {
  return error;
}

}  // namespace zonetrace::cli
