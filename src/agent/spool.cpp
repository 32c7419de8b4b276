#include "agent/spool.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "base/text.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/log.hpp"
#include "os/process.hpp"
#include "os/sealed_file.hpp"
#include "wire/codec.hpp"

namespace slipway::agent {
namespace {

constexpr std::size_t kRoomBesideScript = 128 << 10;
constexpr Seconds kSpoolRecheck{1};

std::string id_file_in(const std::string& spool) {
  return spool + "/id";
}

}  // namespace

Result<std::string> incarnation_of(const std::string& spool) {
  const std::string path = id_file_in(spool);
  if (!os::exists(path)) TRY(os::replace_file(path, fmt::format("{:016x}\n", os::random_key().low), 0644));
  const auto id = os::read_file(path);
  TRY(id);
  return fmt::format("{}/{}", os::boot_id(), trim(*id));
}

Result<> end_incarnation(const std::string& spool) {
  const std::string path = id_file_in(spool);
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) return fail_errno("cannot remove " + path);
  return {};
}

Result<> make_slot(const os::SlotDir& dir) {
  TRY(os::make_directories(dir.root, 0711));
  const auto record = os::open_file(dir.record(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  TRY(record);
  return os::write_sealed(*record, dir.record(), wire::encode(ShepherdRecord{}));
}

void remove_slot(const os::SlotDir& dir) {
  // First, so that what a kill leaves of the folder does not pass for damage.
  ::unlink(dir.pid_file().c_str());
  for (const std::string& name : os::list_directory(dir.root)) {
    ::unlink(fmt::format("{}/{}", dir.root, name).c_str());
  }
  ::rmdir(dir.root.c_str());
}

bool has_been_used(const os::SlotDir& dir) {
  return os::exists(dir.pid_file());
}

std::optional<ShepherdRecord> read_record(const os::SlotDir& dir) {
  const auto bytes = os::read_sealed(dir.record());
  if (!bytes) return std::nullopt;
  auto record = wire::decode<ShepherdRecord>(*bytes);
  return record ? std::optional(*std::move(record)) : std::nullopt;
}

void SpoolWatch::check() {
  if (has_changed() || !failure_.empty()) on_news_();
}

bool SpoolWatch::has_changed() {
  const Result<> written = try_writing();
  if (!written) {
    timer_.set(kSpoolRecheck, [this] {
      if (has_changed()) on_news_();
    });
  }
  const std::string failure = written ? "" : written.error().problem;
  if (std::exchange(failure_, failure) == failure) return false;
  written ? os::log_info("the spool has room again") : os::log_error(failure + "; taking no jobs until there is room");
  return true;
}

// Free blocks would tell nothing of quotas, inodes, or a disk that has turned read-only.
Result<> SpoolWatch::try_writing() const {
  TRY(os::make_directories(spool_, 0711));
  const std::string path = spool_ + "/trial";
  const os::Fd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const auto bytes = static_cast<off_t>(largest_script_ + kRoomBesideScript);
  const int error = file ? ::posix_fallocate(file.get(), 0, bytes) : errno;
  ::unlink(path.c_str());
  errno = error;
  return error == 0 ? Result<>() : fail_errno("cannot write to the spool " + spool_);
}

}  // namespace slipway::agent
