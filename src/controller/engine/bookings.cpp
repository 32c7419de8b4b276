// The Engine's handling of qrsub and qrdel.
#include "controller/engine/engine.hpp"
#include "grid/translate.hpp"
#include "os/host.hpp"
#include "os/local_time.hpp"

namespace slipway::controller {
namespace {

// By the day, nothing is asked but the name of a resource type. Each node must suit one unit of it.
Result<GridWants> wants_by_the_day(const GridSettings& settings, const GridWants& typed) {
  if (typed.resources.size() > 1 || typed != GridWants{.resources = typed.resources}) {
    return fail(Errc::grid_refusal, "denied: with -n, choose the nodes only by -l TYPE");
  }
  if (!typed.resources.empty() && typed.resources.front().value != "TRUE") {
    return fail(Errc::grid_refusal, "denied: with -n, a resource type takes no count");
  }
  const auto type = find_bookable_type(settings, typed.resources.empty() ? "" : typed.resources.front().name);
  TRY(type);
  return GridWants{.resources = {{(*type)->name, "1"}}};
}

// The nodes are chosen as for a job that wants the same.
Result<> work_out_nodes(const grid::Site& site, BookNodes& request) {
  Booking& booking = request.booking;
  const auto wants = booking.by_the_day ? wants_by_the_day(site.settings->grid, booking.wants) : booking.wants;
  TRY(wants);
  JobSpec like{.grid = GridRequest{.wants = *wants}};
  TRY(grid::translate(site, like));
  if (!like.licenses.empty()) {
    return fail(Errc::grid_refusal, "denied: qrsub reserves only nodes",
                "'scontrol create reservation' takes Licenses=");
  }
  booking.wants = std::move(like.grid->wants);
  if (booking.by_the_day) booking.wants.resources.front().value = std::to_string(request.nodes);
  request.partitions = std::move(like.partitions);
  request.resources = std::move(like.resources);
  request.resource_type = std::move(like.terms.resource_type);
  return {};
}

}  // namespace

Result<Booked> Engine::carry_out(const Caller& caller, BookNodes request) {
  TRY(work_out_nodes({configuration_.settings.get(), accounts_.get(), reservations_}, request));
  return cluster_.book_nodes(caller, request, BookingCalendar(os::utc_offset), os::now());
}

Result<Done> Engine::carry_out(const Caller& caller, const CancelBookings& request) {
  return cluster_.cancel_bookings(caller, request, BookingCalendar(os::utc_offset), os::now());
}

}  // namespace slipway::controller
