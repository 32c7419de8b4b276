// Advance reservations, as users make them with qrsub.
#pragma once

#include "model/requests/step.hpp"
#include "model/reservation.hpp"

namespace slipway {

struct Booked {
  std::uint32_t id = 0;
};

// For operators. By the day, also for the coordinators of the account, within the site's limits.
struct BookNodes {
  using Reply = Booked;

  Booking booking;  // The controller fills in the owner, the time and the price.
  Period period;
  std::uint32_t nodes = 0;  // Zero for as many as hold the slots that are wanted.
  std::vector<std::string> users;
  bool test_only = false;

  std::vector<std::string> partitions;  // The controller works out these from what is wanted.
  ResourceRequest resources;
  std::string resource_type;
};

// All of them or none. Their jobs are cancelled, and their price is returned.
struct CancelBookings {
  using Reply = Done;

  std::vector<std::uint32_t> ids;
};

}  // namespace slipway
