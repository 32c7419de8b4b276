#include "controller/upkeep/draft_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "os/files.hpp"

namespace slipway::controller {
namespace {

// NFS lacks the flag, and some other file systems lack links.
int rename_if_free(const char* from, const char* to) {
  const int status = ::renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
  return status != 0 && errno == EINVAL ? ::link(from, to) : status;
}

}  // namespace

Result<DraftFile> DraftFile::beside(std::string target) {
  std::string path = target + ".unfinished-XXXXXX";
  os::Fd fd(::mkostemp(path.data(), O_CLOEXEC));
  if (!fd) return fail_errno("cannot write " + target);
  return DraftFile(std::move(fd), std::move(path), std::move(target));
}

DraftFile::~DraftFile() {
  if (fd_) ::unlink(path_.c_str());
}

Result<> DraftFile::publish(bool replace) {
  const auto name = replace ? std::rename : rename_if_free;
  if (::fsync(fd_.get()) != 0 || name(path_.c_str(), target_.c_str()) != 0)
    return fail_errno("cannot write " + target_);
  if (const auto folder = os::open_file(os::parent_of(target_), O_RDONLY | O_DIRECTORY)) ::fsync(folder->get());
  return {};
}

}  // namespace slipway::controller
