#include "os/disks.hpp"

#include <sys/statvfs.h>

namespace slipway::os {

Result<DiskSpace> disk_space(std::string purpose, const std::string& path) {
  struct statvfs disk{};
  if (::statvfs(path.c_str(), &disk) != 0) return fail_errno("cannot measure " + path);
  return DiskSpace{std::move(purpose), path, disk.f_bavail * disk.f_frsize, disk.f_blocks * disk.f_frsize};
}

bool is_full(const std::string& path) {
  constexpr std::uint64_t kSmallFile = 64 << 10;
  const auto disk = disk_space("", path);
  return disk && disk->total_bytes != 0 && disk->free_bytes < kSmallFile;
}

}  // namespace slipway::os
