#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "runtime/files/open_file.hpp"
#include "runtime/profiler/marker_line.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {

Result<std::unique_ptr<MarkerOutput>> MarkerOutput::open(const std::filesystem::path& file) {
  if (file.empty()) return Error{"Windows has no trace_marker or ATrace; use start_timeline instead"};
  const int descriptor =
      _wopen(file.c_str(), _O_WRONLY | _O_APPEND | _O_CREAT | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
  if (descriptor < 0) {
    const std::string reason = std::generic_category().message(errno);
    return Error{"cannot write markers to " + files::utf8_name(file) + ": " + reason};
  }
  return std::unique_ptr<MarkerOutput>(new MarkerOutput(descriptor));
}

MarkerOutput::~MarkerOutput() { _close(descriptor_); }

bool MarkerOutput::begin(const std::string& name) const {
  const MarkerLine line('B', process_id(), name);
  return _write(descriptor_, line.bytes.data(), static_cast<unsigned>(line.size)) > 0;
}

void MarkerOutput::end() const {
  const MarkerLine line('E', process_id());
  _write(descriptor_, line.bytes.data(), static_cast<unsigned>(line.size));
}

}  // namespace zonetrace::zones::os
