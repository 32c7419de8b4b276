#include "isolation/kernel_log.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace slipway::isolation {
namespace {

constexpr std::size_t kLongestRecord = 8192;

std::optional<std::string_view> text_between(std::string_view text, std::string_view before, std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start + before.size());
  return text.contains(after) ? std::optional(text.substr(0, text.find(after))) : std::nullopt;
}

}  // namespace

void KernelLog::skip_to_end() {
  if (!log_) log_.emplace(::open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (log_->get() >= 0) ::lseek(log_->get(), 0, SEEK_END);
}

std::optional<std::string> KernelLog::first_victim_in(std::string_view folder) const {
  std::array<char, kLongestRecord> record{};
  while (log_) {
    const ssize_t size = ::read(log_->get(), record.data(), record.size());
    if (size < 0 && errno == EPIPE) continue;  // Some records have been overwritten.
    if (size <= 0) break;
    if (auto victim = victim_in(folder, {record.data(), static_cast<std::size_t>(size)})) return victim;
  }
  return std::nullopt;
}

// The kernel names a cgroup from the top of its hierarchy, of which a container's mount may show only a part.
std::optional<std::string> victim_in(std::string_view folder, std::string_view record) {
  const auto cgroup = text_between(record, ",task_memcg=", ",task=");
  const auto name = text_between(record, ",task=", ",pid=");
  const auto pid = text_between(record, ",pid=", ",uid=");
  const std::size_t ours = folder.rfind("/slipway-");
  if (!cgroup || !name || !pid || ours == std::string_view::npos) return std::nullopt;
  if (!cgroup->ends_with(folder.substr(ours))) return std::nullopt;
  return fmt::format("{} (pid {})", *name, *pid);
}

}  // namespace slipway::isolation
