#pragma once

#include <string>

namespace zonetrace::cli {

/// Has the user's browser show this file, and does not wait for it to close. False if none could be started.
bool open_in_browser(const std::string& path);

}  // namespace zonetrace::cli
