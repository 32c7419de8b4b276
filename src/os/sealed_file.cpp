#include "os/sealed_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/checksum.hpp"
#include "os/files.hpp"
#include "os/frames.hpp"

namespace slipway::os {
namespace {

constexpr std::size_t kMaxSealedBytes = 1 << 20;

std::string sealed(std::string_view content) {
  std::string bytes;
  append_frame(bytes, content);
  return bytes + fmt::format("{:016x}", checksum(content));
}

}  // namespace

Result<> write_sealed(const Fd& file, const std::string& path, std::string_view content) {
  const std::string bytes = sealed(content);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = ::pwrite(file.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(done));
    if (written <= 0) return fail_errno("cannot write " + path);
    done += written;
  }
  return {};
}

std::optional<std::string> read_sealed(const std::string& path) {
  const std::string bytes = read_file(path, kMaxSealedBytes).value_or("");
  const auto length = frame_length(bytes);
  if (!length) return std::nullopt;
  std::string content = bytes.substr(kFrameHeaderBytes, *length);
  if (!bytes.starts_with(sealed(content))) return std::nullopt;
  return content;
}

}  // namespace slipway::os
