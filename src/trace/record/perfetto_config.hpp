#pragma once

#include <string>

#include "trace/record/phone.hpp"

namespace zonetrace::record {

/// In protobuf's text form, on one line and with no single quote.
std::string perfetto_config(const Phone& phone, const Request& request);

}  // namespace zonetrace::record
