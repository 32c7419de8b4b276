#include "controller/doors/intake.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/text.hpp"
#include "os/disks.hpp"
#include "os/host.hpp"
#include "os/log.hpp"
#include "store/damage.hpp"

namespace slipway::controller {
namespace {

// It takes about a tenth of a second.
constexpr off_t kLargestFileToExamine = 32 << 20;

// For the ends of the jobs that there are, and for cancelling them. A small disk keeps a sixteenth.
constexpr std::uint64_t kRoomKeptFree = 16 << 20;
constexpr Duration kMeasurementLifetime = std::chrono::milliseconds{2};

template <class... Kinds>
bool is_change_of(const Request& request) {
  const auto* const change = std::get_if<Change>(&request);
  return change != nullptr && (std::holds_alternative<Kinds>(*change) || ...);
}

void log_with_remedy(const Error& error) {
  os::log_error(fmt::format("{}; {}", error.problem, error.remedy));
}

// Commands show the words of a system's error as they are, and do not try again.
Error refusal_for(std::string_view effect, const Error& cause) {
  return {Errc::system, fmt::format("the controller {}, since {}", effect, cause.problem), cause.remedy};
}

}  // namespace

void Intake::examine(store::Store& store) {
  struct stat file{};
  if (::stat(file_.c_str(), &file) != 0 || file.st_size > kLargestFileToExamine) return;
  const auto report = store.examine();
  if (!report || report->damage.empty()) return;
  const std::string_view first = split(report->damage.front(), '\n').back();
  damage_ = refusal_for("takes no new jobs", store::damaged(fmt::format("{} is damaged: {}", file_, first)).error());
  log_with_remedy(*damage_);
}

void Intake::stall(const Error& cause) {
  const bool is_news = !stall_;
  stall_ = refusal_for("can record nothing", cause);
  if (is_news) log_with_remedy(*stall_);
}

void Intake::resume() {
  if (std::exchange(stall_, std::nullopt)) os::log_info("the store takes commits again");
}

std::optional<Error> Intake::objection(const Request& request, std::size_t bytes) {
  // A running job would rather wait for its step than fail.
  if (std::holds_alternative<Query>(request) || is_change_of<CreateStep, ReleaseJob>(request)) return std::nullopt;
  if (stall_ || file_.empty() || !is_change_of<SubmitJob>(request)) return stall_;
  if (damage_) return damage_;

  if (!is_short_of_room(bytes)) {
    was_short_of_room_ = false;
    return std::nullopt;
  }
  Error refusal = refusal_for("takes no new jobs", store::no_room_for(file_).error());
  if (!std::exchange(was_short_of_room_, true)) log_with_remedy(refusal);
  return refusal;
}

// A request goes into the log, and then into the file. Some file systems have no size.
bool Intake::is_short_of_room(std::size_t bytes) {
  if (const Duration now = os::uptime(); now > measured_at_ + kMeasurementLifetime) {
    disk_ = os::disk_space("store", file_).value_or(DiskSpace());
    measured_at_ = now;
  }
  return disk_.total_bytes != 0 && disk_.free_bytes < std::min(kRoomKeptFree, disk_.total_bytes / 16) + (2 * bytes);
}

}  // namespace slipway::controller
