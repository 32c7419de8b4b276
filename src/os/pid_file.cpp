#include "os/pid_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/files.hpp"

namespace slipway::os {

Result<Fd> claim_pid_file(const std::string& path) {
  auto fd = open_file(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0644);
  TRY(fd);
  flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (::fcntl(fd->get(), F_SETLK, &lock) != 0) {
    return fail(Errc::system, fmt::format("it is already running: another process holds {}", path));
  }
  // Written over and then cut, since on a full disk a block that is given up may not be had again.
  const std::string line = fmt::format("{}\n", ::getpid());
  if (!write_all(fd->get(), line) || ::ftruncate(fd->get(), std::ssize(line)) != 0 || ::fchmod(fd->get(), 0644) != 0) {
    return fail_errno("cannot write " + path);
  }
  return fd;
}

std::optional<pid_t> pid_file_holder(const std::string& path) {
  const auto fd = open_file(path, O_RDONLY);
  flock lock{.l_type = F_RDLCK, .l_whence = SEEK_SET};
  if (!fd || ::fcntl(fd->get(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return std::nullopt;
  return lock.l_pid;
}

}  // namespace slipway::os
