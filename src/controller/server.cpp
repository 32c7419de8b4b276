#include "controller/server.hpp"

#include <fmt/core.h>

#include <csignal>

#include "base/version.hpp"
#include "controller/home.hpp"
#include "os/host.hpp"
#include "os/log.hpp"

namespace slipway::controller {
namespace {

constexpr Seconds kAwaitInterval{4};

// Timers are times of day, and the clock may be set while one waits.
constexpr Seconds kLongestSleep{60};

}  // namespace

Server::Server(store::Foundation foundation, Seat seat)
    : foundation_(std::move(foundation)), seat_(std::move(seat)), authority_(foundation_) {
  authority_.share_secret(seat_.shared_secret);
  loop_.on_signal(SIGTERM, [this] { loop_.stop(); });
  loop_.on_signal(SIGINT, [this] { loop_.stop(); });
}

Result<> Server::start(store::Store store) {
  auto listener = net::TlsListener::open(
      loop_, seat_.listen, authority_.credentials(), authority_.credentials().certificate,
      [this](auto channel, auto host) { gateway_->accept(std::move(channel), std::move(host)); });
  TRY(listener);
  listener_ = *std::move(listener);
  const std::string address = listener_->address().to_string();

  auto for_engine = seat_.open_store();
  TRY(for_engine);
  auto for_queries = seat_.open_store();
  TRY(for_queries);
  auto for_lookups = seat_.open_store();
  TRY(for_lookups);
  auto for_surveys = seat_.open_store();
  TRY(for_surveys);
  Marks marks = Marks::load(seat_.dir).value_or(Marks());
  if (marks.cover(foundation_)) TRY(marks.save(seat_.dir));
  auto engine = Engine::load(archive_in(*std::move(for_engine)), std::move(foundation_), authority_, address);
  TRY(engine);
  engine_ = *std::move(engine);
  intake_.examine(store);
  TRY(store.safeguard());
  TRY(ensure_local_token(store));
  TRY(welcome_local_agents(seat_.dir, authority_, listener_->address()));

  const ClusterView about{.controller_host = os::host_name(),
                          .controller_address = address,
                          .controller_version = std::string(product_version()),
                          .controller_started = os::now(),
                          .store = seat_.store.shown(),
                          .web_address = seat_.web ? seat_.web->url() : ""};
  reader_.emplace(
      ReadModel(*std::move(for_queries), about), *std::move(for_lookups), *std::move(for_surveys),
      [this](Encoded reply) { loop_.post([this, reply = std::move(reply)] { gateway_->deliver(reply); }); });
  Committer::Handlers handlers{.on_done = [this](Result<std::vector<Encoded>> messages) {
    loop_.post([this, messages = std::move(messages)] { on_committed(messages); });
  }};
  // A leader that waited would keep a standby from taking over.
  if (!seat_.election) {
    handlers.on_stall = [this](const Error& cause) { loop_.post([this, cause] { intake_.stall(cause); }); };
  }
  committer_.emplace(std::move(store), seat_.dir, std::move(marks), *reader_, std::move(handlers));
  gateway_.emplace(loop_, *engine_, *reader_, intake_, [this] { request_flush(); });
  if (seat_.web) web_door_.emplace(*seat_.web, loop_, *gateway_, *reader_, authority_.credentials());
  os::log_info(fmt::format("controller {} is listening at {}", product_version(), address));
  return {};
}

Result<> Server::ensure_local_token(store::Store& store) {
  if (authority_.local_token()) return {};
  store::Writes writes;
  authority_.issue_local_token(os::now(), writes);
  return store.commit(writes);
}

// Commits are fenced anyway. This ends the answers from memory, which would grow stale.
void Server::follow_election() {
  Election::Outcome election = seat_.election->outcome();
  if (election.won != seat_.epoch) {
    outcome_ = fail(Errc::stale, "the lease has ended" + (election.trouble ? ": " + election.trouble->problem : ""));
    loop_.stop();
    return;
  }
  gateway_->announce({true, std::to_underlying(*seat_.epoch), std::move(election.controllers)});
  if (std::exchange(standbys_, election.standbys) != election.standbys) reader_->publish({.standbys = standbys_});
  election_timer_.set(kElectionPoll, [this] { follow_election(); });
}

Result<> Server::run() {
  if (seat_.election) follow_election();
  request_flush();
  release_waiters_regularly();
  loop_.run();
  return outcome_;
}

// All that arrives while one batch is being committed goes into the next, so a slow disk makes batches larger, not
// more.
void Server::request_flush() {
  flush_wanted_ = true;
  if (!std::exchange(busy_, true)) loop_.post([this] { flush(); });
}

void Server::flush() {
  Batch batch = engine_->take_batch();
  flush_wanted_ = engine_->has_more_to_commit();
  keep_working();
  commit_began_ = batch.writes.empty() ? std::nullopt : std::optional(os::uptime());
  committer_->commit(std::move(batch));

  const auto due = engine_->next_timer();
  if (!due || due == core_timer_due_) return;
  core_timer_due_ = due;
  core_timer_.set(std::min<Duration>(*due - os::now(), kLongestSleep), [this] {
    core_timer_due_.reset();
    request_flush();
  });
}

// Each stint goes to the back of the loop's queue.
void Server::keep_working() {
  if (!engine_->has_work_left() || std::exchange(working_, true)) return;
  loop_.post([this] {
    working_ = false;
    engine_->carry_on();
    request_flush();
    keep_working();
  });
}

void Server::on_committed(const Result<std::vector<Encoded>>& messages) {
  if (!messages) {
    outcome_ = fail(messages.error());
    loop_.stop();
    return;
  }
  intake_.resume();
  if (commit_began_) engine_->statistics().committed(*commit_began_);
  for (const Encoded& message : *messages) {
    gateway_->deliver(message);
  }
  busy_ = false;
  if (flush_wanted_) request_flush();
}

void Server::release_waiters_regularly() {
  waiter_timer_.set(kAwaitInterval, [this] {
    reader_->release_waiters();
    release_waiters_regularly();
  });
}

}  // namespace slipway::controller
