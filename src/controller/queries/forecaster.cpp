#include "controller/queries/forecaster.hpp"

#include "controller/stint.hpp"
#include "os/host.hpp"

namespace slipway::controller {
namespace {

// The outlook of a short queue costs next to nothing, and is always fresh.
constexpr std::uint64_t kShortQueue = 100;
constexpr int kRestFactor = 9;

// A list waits for a new outlook rather than show one that is older, but not for long.
constexpr Seconds kLongestUse{5};
constexpr Seconds kLongestDelay{1};

}  // namespace

void Forecaster::before_listing(net::Callback list) {
  const Duration now = os::uptime();
  const bool is_short = engine_->cluster().counts().queue_length <= kShortQueue;
  const bool is_void = is_short || config_version_ != engine_->configuration().version;
  const bool is_due = is_void || now >= rests_until_;
  const bool is_too_old = is_void || now > made_ + kLongestUse;
  waiting_.push_back(std::move(list));
  if (is_due && !began_) {
    began_ = now;
    cost_ = {};
    work();
  }
  if (!is_due || !is_too_old) let_go();
}

void Forecaster::work() {
  const Duration before = os::uptime();
  auto outlook = engine_->go_on_looking_ahead(new_stint());
  const Duration now = os::uptime();
  cost_ += now - before;
  if (!outlook) {
    if (now > *began_ + kLongestDelay || engine_->cluster().is_reviewing()) let_go();
    loop_->post([this] { work(); });
    return;
  }
  engine_->statistics().forecast_made(*std::exchange(began_, std::nullopt));
  reader_->set_outlook(*std::move(outlook));
  made_ = now;
  config_version_ = engine_->configuration().version;
  rests_until_ = now + (kRestFactor * cost_);
  let_go();
}

void Forecaster::let_go() {
  for (const net::Callback& list : std::exchange(waiting_, {})) {
    list();
  }
}

}  // namespace slipway::controller
