#include "cli/native/simulation/unpack.hpp"

#define ZLIB_CONST
#include <fmt/core.h>
#include <lzma.h>
#include <zlib.h>

#include <array>
#include <cstdint>
#include <memory>

namespace slipway::cli::native {
namespace {

constexpr std::string_view kGzipMark = "\037\213";
constexpr std::string_view kXzMark = "\3757zXZ";

enum class Flow : std::uint8_t { more, done, broken };

// The two libraries' streams have members of the same names. `decode` fills the stream's output as far as it can.
// Gives the size of the text, which it keeps only if there is a place for it.
Result<std::size_t> drain(auto& stream, std::string_view packed, std::size_t limit, std::string* text, auto decode) {
  stream.next_in = reinterpret_cast<const std::uint8_t*>(packed.data());
  stream.avail_in = packed.size();
  std::size_t size = 0;
  std::array<char, 1 << 16> piece{};
  for (Flow flow = Flow::more; flow != Flow::done;) {
    stream.next_out = reinterpret_cast<std::uint8_t*>(piece.data());
    stream.avail_out = piece.size();
    flow = decode();
    if (flow == Flow::broken) return fail(Errc::invalid_input, "it is damaged or cut short", "fetch it again");
    if (text) text->append(piece.data(), piece.size() - stream.avail_out);
    size += piece.size() - stream.avail_out;
    if (size > limit) return fail(Errc::too_large, fmt::format("it unpacks to over {} MiB", limit >> 20));
  }
  return size;
}

Result<std::size_t> gunzip(std::string_view packed, std::size_t limit, std::string* text) {
  constexpr int kGzipFormat = MAX_WBITS + 16;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipFormat) != Z_OK) return fail(Errc::system, "cannot start zlib");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
  return drain(stream, packed, limit, text, [&] {
    int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_STREAM_END) {
      // Files that were packed one by one and then joined are one file.
      if (!packed.substr(packed.size() - stream.avail_in).starts_with(kGzipMark)) return Flow::done;
      status = inflateReset(&stream);
    }
    return status == Z_OK ? Flow::more : Flow::broken;
  });
}

Result<std::size_t> unxz(std::string_view packed, std::size_t limit, std::string* text) {
  lzma_stream stream{};
  if (lzma_stream_decoder(&stream, limit, LZMA_CONCATENATED) != LZMA_OK) return fail(Errc::system, "cannot start xz");
  const std::unique_ptr<lzma_stream, void (*)(lzma_stream*)> ending(&stream, lzma_end);
  return drain(stream, packed, limit, text, [&] {
    const lzma_ret status = lzma_code(&stream, LZMA_FINISH);
    if (status == LZMA_STREAM_END) return Flow::done;
    return status == LZMA_OK ? Flow::more : Flow::broken;
  });
}

}  // namespace

Result<std::string> unpack(std::string bytes, std::size_t limit) {
  if (!bytes.starts_with(kGzipMark) && !bytes.starts_with(kXzMark)) return bytes;
  const auto undo = bytes.starts_with(kGzipMark) ? gunzip : unxz;

  // It is measured first, so that what is too large takes no memory.
  const auto size = undo(bytes, limit, nullptr);
  TRY(size);
  std::string text;
  text.reserve(*size);
  TRY(undo(bytes, limit, &text));
  return text;
}

}  // namespace slipway::cli::native
