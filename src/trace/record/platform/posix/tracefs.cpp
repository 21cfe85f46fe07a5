#include "trace/model/failure.hpp"
#include "trace/record/instance.hpp"

namespace zonetrace::record {

std::filesystem::path find_instances_folder() {
  throw trace::Failure("recording this machine is unavailable: it needs Linux; --adb records a phone");
}

}  // namespace zonetrace::record
