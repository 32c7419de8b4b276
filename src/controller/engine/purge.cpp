// The Engine's deletion of old jobs, on request and by PurgeJobAfter.
#include <algorithm>

#include "controller/engine/engine.hpp"
#include "os/host.hpp"
#include "os/log.hpp"

namespace slipway::controller {
namespace {

// A piece lengthens its commit by some milliseconds.
constexpr std::uint32_t kJobsPerPiece = 1000;
constexpr Duration kPauseBetweenPieces = std::chrono::milliseconds{50};
constexpr Duration kPurgeInterval = std::chrono::hours{1};

}  // namespace

// A job that the core still holds may yet be requeued or changed.
Result<Purged> Engine::purge_piece(Seconds age, Instant now) {
  auto ids = history_->oldest_jobs(now - std::clamp(age, Seconds{0}, kUnlimited), kJobsPerPiece);
  TRY(ids);
  std::vector<JobId>& purged = batch_.writes.purged_jobs;
  std::erase_if(*ids, [&](JobId id) { return cluster_.knows({id}); });
  purged.insert(purged.end(), ids->begin(), ids->end());
  return Purged{ids->size()};
}

Result<Purged> Engine::carry_out(const Caller& caller, const PurgeHistory& request) {
  if (!caller.admin) return fail(Errc::admin_only, "only an admin may purge the history");
  return purge_piece(request.age, os::now());
}

void Engine::purge_if_due(Instant now) {
  const std::optional<Seconds> age = configuration_.settings->purge_jobs_after;
  if (!age) {
    next_purge_.reset();
  } else if (next_purge_.value_or(now) <= now) {
    const Result<Purged> piece = purge_piece(*age, now);
    if (!piece) os::log_error("cannot purge the history: " + piece.error().problem);
    next_purge_ = now + (piece && piece->jobs != 0 ? kPauseBetweenPieces : kPurgeInterval);
  }
}

std::optional<Instant> Engine::next_timer() const {
  const std::optional<Instant> due = cluster_.next_timer();
  return next_purge_ ? std::min(due.value_or(*next_purge_), *next_purge_) : due;
}

}  // namespace slipway::controller
