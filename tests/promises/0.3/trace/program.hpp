#pragma once

#include "../../0.1/check.h"

/// A file of this folder runs its checks by holding a constant of this type.
struct Checks {
  explicit Checks(void (*run)());
};
