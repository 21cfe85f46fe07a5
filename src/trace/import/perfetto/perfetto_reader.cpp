#include "trace/import/format.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// There is no magic number, only packets: the byte 0a, a length, and that many bytes.
bool is_perfetto(std::string_view head) {
  int packets = 0;
  const bool binary =
      std::any_of(head.begin(), head.end(), [](char c) { return static_cast<unsigned char>(c) < '\t'; });
  while (binary && skip_prefix(head, "\n")) {
    std::size_t size = 0;
    for (unsigned shift = 0, more = 1; more != 0 && shift < 35 && !head.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(head.front());
      head.remove_prefix(1);
      size |= std::size_t{byte & 0x7fU} << shift;
      more = byte & 0x80U;
    }
    if (++packets == 3 || size >= head.size()) return true;
    head.remove_prefix(size);
  }
  return false;
}

std::unique_ptr<Model> read_perfetto(TraceBytes /*bytes*/) {
  throw Failure(
      "zonetrace reads systrace, atrace and ftrace text, and this is a Perfetto trace; Perfetto's 'traceconv "
      "systrace' turns it into text");
}

}  // namespace

const Format perfetto_format{is_perfetto, read_perfetto};

}  // namespace zonetrace::trace
