#include "os/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

namespace slipway::os {
namespace {

Failure about(const std::string& path, const Error& error) {
  return fail(error.code, fmt::format("{}: {}", path, error.problem));
}

bool is_already(const std::string& path, std::string_view content, mode_t mode) {
  struct stat file{};
  return ::lstat(path.c_str(), &file) == 0 && file.st_mode == (S_IFREG | mode) && file.st_uid == ::geteuid() &&
         read_file(path, content.size()) == content;
}

}  // namespace

Result<Fd> open_file(const std::string& path, int flags, mode_t mode) {
  Fd fd(::open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!fd) return fail_errno("cannot open " + path);
  return fd;
}

Result<std::string> read_file(const std::string& path, std::size_t limit) {
  const auto fd = open_file(path, O_RDONLY);
  TRY(fd);
  auto content = read_all(fd->get(), limit);
  if (!content) return about(path, content.error());
  return content;
}

Result<> replace_file(const std::string& path, std::string_view content, mode_t mode) {
  // So that a daemon can start again on a full disk.
  if (is_already(path, content, mode)) return {};
  const std::string draft = fmt::format("{}.{}.new", path, ::getpid());
  // In a folder that others may write in, a file that is already there could be theirs.
  ::unlink(draft.c_str());
  const auto fd = open_file(draft, O_WRONLY | O_CREAT | O_EXCL, 0600);
  TRY(fd);
  if (!write_all(fd->get(), content) || ::fchmod(fd->get(), mode) != 0 || ::fsync(fd->get()) != 0 ||
      ::rename(draft.c_str(), path.c_str()) != 0) {
    auto failure = fail_errno("cannot write " + path);
    ::unlink(draft.c_str());
    return failure;
  }
  if (const auto folder = open_file(parent_of(path), O_RDONLY | O_DIRECTORY)) ::fsync(folder->get());
  return {};
}

Result<> write_existing_file(const std::string& path, std::string_view content) {
  const auto fd = open_file(path, O_WRONLY);
  TRY(fd);
  if (const auto written = write_all(fd->get(), content); !written) return about(path, written.error());
  return {};
}

Result<> make_directories(const std::string& path, mode_t mode) {
  if (exists(path)) return {};
  if (const std::string parent = parent_of(path); parent != path) TRY(make_directories(parent, mode));
  if (::mkdir(path.c_str(), mode) == 0) {
    struct stat made{};
    // Keeps the set-group-id bit that a shared parent passes down.
    if (::stat(path.c_str(), &made) == 0) ::chmod(path.c_str(), mode | (made.st_mode & S_ISGID));
  } else if (errno != EEXIST) {
    return fail_errno("cannot create the folder " + path);
  }
  return {};
}

bool exists(const std::string& path) {
  return ::access(path.c_str(), F_OK) == 0;
}

std::vector<std::string> list_directory(const std::string& path) {
  std::vector<std::string> names;
  DIR* const directory = ::opendir(path.c_str());
  if (!directory) return names;
  while (const dirent* entry = ::readdir(directory)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  ::closedir(directory);
  std::ranges::sort(names);
  return names;
}

Result<std::string> current_directory() {
  std::array<char, PATH_MAX> path;
  if (!::getcwd(path.data(), path.size())) return fail_errno("cannot find the current folder");
  return path.data();
}

std::string parent_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<std::size_t>(slash, 1)));
}

std::string_view name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string absolute_path(std::string_view path, std::string_view base) {
  if (path.starts_with('/')) return std::string(path);
  return fmt::format("{}{}{}", base, base.ends_with('/') ? "" : "/", path);
}

std::string program_directory() {
  static const std::string folder = [] {
    std::array<char, PATH_MAX> path;
    const ssize_t length = ::readlink("/proc/self/exe", path.data(), path.size());
    return parent_of({path.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0))});
  }();
  return folder;
}

}  // namespace slipway::os
