#include "trace/import/perfetto/unpack.hpp"

#include <zlib.h>
#include <zstd.h>

#include <memory>
#include <new>

namespace zonetrace::trace::perfetto {
namespace {

constexpr std::size_t unpack_step = 256 << 10;

}  // namespace

bool unpack_zlib(std::string_view packed, std::string& out, std::size_t limit) {
  z_stream stream{};
  constexpr int zlib_or_gzip = 32 + MAX_WBITS;
  if (inflateInit2(&stream, zlib_or_gzip) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = static_cast<uInt>(packed.size());
  int status = Z_OK;
  while (status == Z_OK && out.size() <= limit) {
    out.resize(out.size() + unpack_step);
    stream.next_out = reinterpret_cast<Bytef*>(&out[out.size() - unpack_step]);
    stream.avail_out = unpack_step;
    status = inflate(&stream, Z_NO_FLUSH);
    out.resize(out.size() - stream.avail_out);
  }
  return status == Z_STREAM_END;
}

bool unpack_zstd(std::string_view packed, std::string& out, std::size_t limit) {
  const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_inBuffer input{packed.data(), packed.size(), 0};
  while (out.size() <= limit) {
    out.resize(out.size() + unpack_step);
    ZSTD_outBuffer output{&out[out.size() - unpack_step], unpack_step, 0};
    const std::size_t wanted = ZSTD_decompressStream(context.get(), &output, &input);
    out.resize(out.size() - unpack_step + output.pos);
    if (ZSTD_isError(wanted) != 0) return false;
    if (input.pos == input.size && (wanted == 0 || output.pos < output.size)) return wanted == 0;
  }
  return false;
}

}  // namespace zonetrace::trace::perfetto
