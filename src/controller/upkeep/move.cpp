#include "controller/upkeep/move.hpp"

#include <fmt/core.h>

#include "controller/home.hpp"
#include "controller/upkeep/takeover.hpp"
#include "os/host.hpp"
#include "os/users.hpp"
#include "store/copying.hpp"
#include "store/store.hpp"

namespace slipway::controller {
namespace {

// One end of a move.
struct Place {
  store::Location location;
  std::optional<store::Lease> lease;  // This and the next are of a server.
  std::string moved_to;

  Result<> mark_moved(const std::string& destination) { return lease ? lease->mark_moved(destination) : Result<>(); }
};

Result<Place> claim_place(const Result<store::Location>& location) {
  TRY(location);
  if (!location->is_server()) return Place{*location};
  auto lease = claim_server(*location);
  TRY(lease);
  const auto state = lease->read();
  TRY(state);
  return Place{*location, *std::move(lease), state->moved_to};
}

Result<> check_places(const Place& from, const Place& to) {
  const std::string source = from.location.shown();
  const std::string target = to.location.shown();
  if (source == target) return fail(Errc::invalid_input, "the cluster is already in " + source);
  TRY(check_holds_cluster(from.location));
  // A move that was cut short may be made again.
  if (!from.moved_to.empty() && from.moved_to != target) {
    return fail(Errc::invalid_input, fmt::format("the cluster has already moved from {} to {}", source, from.moved_to),
                "start the controller with that as its --store");
  }
  const auto is_taken = holds_cluster(to.location);
  TRY(is_taken);
  if (!*is_taken || !to.moved_to.empty()) return {};
  return fail(Errc::in_use, target + " already holds a cluster",
              "choose an empty database, or start the controller with this one as its --store");
}

Result<> record_move(const Place& from, const Place& to) {
  auto store = store::Store::open(to.location);
  TRY(store);
  const Event event{.at = os::now(),
                    .actor = os::user_name(os::current_uid()),
                    .host = os::host_name(),
                    .kind = "store.copy",
                    .subject = to.location.shown(),
                    .text = "from " + from.location.shown()};
  return store->commit({.events = {event}});
}

}  // namespace

Result<std::string> move_store(const MoveOptions& options, const std::string& destination) {
  const os::ClusterDir& dir = options.dir;
  const auto lock = claim_folder(dir);
  TRY(lock);
  auto from = claim_place(locate_store(dir));
  TRY(from);
  auto to = claim_place(locate_store(dir, destination));
  TRY(to);
  TRY(check_places(*from, *to));

  // First, so that no controller can add to what is being copied.
  TRY(from->mark_moved(to->location.shown()));
  const auto jobs = store::copy_store(from->location, to->location);
  if (!jobs) {
    (void)from->mark_moved("");
    return fail(jobs.error());
  }
  TRY(to->mark_moved(""));
  TRY(remember_store(dir, destination));
  TRY(record_move(*from, *to));

  std::string account = fmt::format("Copied the cluster, with {} jobs, to {}.\n", *jobs, to->location.shown());
  if (from->lease) {
    account += fmt::format("No controller will start from {} again. Its tables are kept.\n", from->location.shown());
  } else {
    const auto kept = set_store_aside(dir, "moved");
    TRY(kept);
    account += fmt::format("The old store is kept as {}.\n", *kept);
  }
  return account + "Start the controller again: it remembers the new one.\n";
}

}  // namespace slipway::controller
