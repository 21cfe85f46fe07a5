#include "trace/import/containers/unpack.hpp"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <memory>
#include <new>

namespace zonetrace::trace {
namespace {

/// Adds room at the end of `out`, and says how much. It is filled with zeros, so a small piece gets little.
std::size_t add_room(std::string& out, std::size_t packed_size, std::size_t limit) {
  const std::size_t wanted = std::clamp<std::size_t>(std::max(16 * packed_size, out.size()), 1024, 256 << 10);
  const std::size_t room = std::min(wanted, limit - out.size()) + 1;
  out.resize(out.size() + room);
  return room;
}

}  // namespace

bool unpack_zlib(std::string_view packed, std::string& out, std::size_t limit, const CountBytes& count) {
  z_stream stream{};
  constexpr int zlib_or_gzip = 32 + MAX_WBITS;
  if (inflateInit2(&stream, zlib_or_gzip) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = static_cast<uInt>(packed.size());
  int status = Z_OK;
  while (status == Z_OK && out.size() <= limit) {
    const std::size_t room = add_room(out, packed.size(), limit);
    stream.next_out = reinterpret_cast<Bytef*>(&out[out.size() - room]);
    stream.avail_out = static_cast<uInt>(room);
    status = inflate(&stream, Z_NO_FLUSH);
    out.resize(out.size() - stream.avail_out);
    count(room - stream.avail_out);
  }
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  return status == Z_STREAM_END;
}

bool unpack_zstd(std::string_view packed, std::string& out, std::size_t limit, const CountBytes& count) {
  const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_inBuffer input{packed.data(), packed.size(), 0};
  while (out.size() <= limit) {
    const std::size_t room = add_room(out, packed.size(), limit);
    ZSTD_outBuffer output{&out[out.size() - room], room, 0};
    const std::size_t wanted = ZSTD_decompressStream(context.get(), &output, &input);
    out.resize(out.size() - room + output.pos);
    count(output.pos);
    if (ZSTD_getErrorCode(wanted) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_isError(wanted) != 0) return false;
    if (input.pos == input.size && (wanted == 0 || output.pos < output.size)) return wanted == 0;
  }
  return false;
}

}  // namespace zonetrace::trace
