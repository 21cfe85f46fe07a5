#pragma once

// The contents of viewer/, which embed.cmake turns into C++.
namespace zonetrace::trace::page {

extern const char* const viewer_style;
extern const char* const viewer_script;

}  // namespace zonetrace::trace::page
