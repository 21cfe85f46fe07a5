#pragma once

#include <atomic>

/// Calls of operator new so far, in a program that links counted_allocations.
extern std::atomic<long> allocations;
