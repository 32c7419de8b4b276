#include "controller/engine/engine.hpp"

#include <fmt/core.h>

#include <future>

#include "base/version.hpp"
#include "config/config.hpp"
#include "controller/engine/audit.hpp"
#include "controller/queries/reader.hpp"
#include "controller/stint.hpp"
#include "os/host.hpp"
#include "os/log.hpp"
#include "os/users.hpp"

namespace slipway::controller {
namespace {

// Unused payloads are swept out each time their number has doubled, which costs a constant for each one.
constexpr std::size_t kFewPayloads = 1000;

constexpr std::uint32_t kJobsToLearnFrom = 10'000;

}  // namespace

Result<Engine> Engine::load(std::unique_ptr<Archive> history, store::Foundation foundation, Authority& authority,
                            std::string address) {
  auto parsed = config::parse(foundation.config->text);
  TRY(parsed);
  const auto settings = std::make_shared<const Settings>(*std::move(parsed));
  const Instant now = os::now();
  // After a flood there are as many as jobs, and indexing them takes as long as reading those.
  auto receipts =
      std::async(std::launch::async, [&] { return Receipts(std::exchange(foundation.receipts, {}), os::uptime()); });
  auto jobs = history->load_live_jobs(now - settings->min_job_age);
  TRY(jobs);
  auto latest =
      history->load_latest_finished(settings->priority.policy == PriorityPolicy::adaptive ? kJobsToLearnFrom : 0);
  TRY(latest);

  core::Cluster cluster(settings,
                        {*jobs, std::move(foundation.nodes), foundation.last_job, foundation.live_steps,
                         foundation.accounts, foundation.reservations, std::move(foundation.usage), *std::move(latest),
                         foundation.last_reservation, foundation.points},
                        now);
  Engine engine(std::move(history), std::move(cluster), receipts.get(), authority);
  engine.address_ = std::move(address);
  engine.stored_payloads_ = std::move(foundation.payloads);
  engine.revisions_ = std::move(foundation.revisions);
  for (const AccessToken& token : foundation.access_tokens) {
    engine.access_tokens_.emplace(token.id, token);
  }
  engine.adopt({foundation.config->revision.number, foundation.config->text, settings});
  engine.note(
      {.kind = "controller.start", .subject = os::host_name(), .text = fmt::format("version {}", product_version())});
  engine.batch_.publication.jobs = *std::move(jobs);
  engine.batch_.publication.steps = std::move(foundation.live_steps);
  engine.accounts_ = std::make_shared<const Accounts>(std::move(foundation.accounts));
  engine.batch_.publication.accounts = engine.accounts_;
  engine.batch_.publication.points = std::move(foundation.points);
  engine.reservations_ = std::move(foundation.reservations);
  return engine;
}

Result<Caller> Engine::vouched_for(Caller claimed, const net::HostIdentity& host) {
  claimed.process.agent = host.fingerprint;
  claimed.admin = host.role != HostRole::compute && admins_.contains(claimed.identity.uid);
  claimed.operates = false;
  claimed.coordinated.clear();
  if (host.role != HostRole::compute) return cluster_.with_rights(std::move(claimed));

  const auto owner = cluster_.user_on(host.name, claimed.identity.uid);
  if (!owner) {
    return fail(Errc::permission_denied, fmt::format("{} is a compute node, and you have no job on it", host.name),
                "run the command on a login host");
  }
  claimed.identity = *owner;
  claimed.group_names = group_names_of(*owner);
  claimed.host = host.name;
  return claimed;
}

// They open partitions and reservations, so a compute node's word for them will not do.
std::vector<std::string> Engine::group_names_of(const Identity& user) {
  std::vector<std::string> names{user.group_name};
  for (const Gid gid : user.groups) {
    if (gid == user.gid) continue;
    const auto [known, is_new] = group_names_.try_emplace(gid);
    if (is_new) known->second = os::group_name(gid);
    names.push_back(known->second);
  }
  return names;
}

void Engine::change(Ticket ticket, const Caller& caller, Key key, Change change) {
  if (take_on_in_bulk(ticket, caller, key, change)) return;
  answer_once(ticket, caller, key, change,
              [&] { return std::visit([&](auto& request) { return to_reply(carry_out(caller, request)); }, change); });
}

void Engine::answer_once(Ticket ticket, const Caller& caller, Key key, const Change& change,
                         const std::function<Reply()>& reply) {
  std::string encoded;
  if (has_answered(caller, key)) {
    const auto earlier = receipts_.reply_to(caller.identity.uid, key, batch_.writes, *history_);
    encoded = earlier ? *earlier : wire::encode(Reply(earlier.error()));
  } else {
    const Reply outcome = reply();
    if (auto event = audit(caller, change, outcome)) note(*std::move(event));
    encoded = wire::encode(outcome);
    receipts_.add(caller.identity.uid, key, encoded, os::uptime(), batch_.writes);
  }
  send(ticket.session, wire::RelayedReply{ticket.number, std::move(encoded)});
}

void Engine::send(SessionId session, const wire::ToAgent& message) {
  const auto* const reply = std::get_if<wire::RelayedReply>(&message);
  batch_.outgoing.push_back({{session, wire::encode(message), reply ? std::optional(reply->ticket) : std::nullopt}});
}

void Engine::pass_on(core::Order& order) {
  const auto link = node_links_.find(order.node);
  if (link == node_links_.end()) return;
  if (auto* const launch = std::get_if<Launch>(&order.order)) {
    if (launch->run.step) launch->pass = authority_->pass_for(launch->run);
    batch_.outgoing.push_back({{link->second.session}, std::make_unique<Launch>(std::move(*launch))});
  } else {
    send(link->second.session, std::move(order.order));
  }
}

void Engine::run_ended(const std::string& node, wire::EndReport report) {
  const Instant now = os::now();
  report.end.at += now - report.sent;
  if (report.clearing_up) {
    cluster_.script_ended(node, report.end, now);
  } else {
    cluster_.run_ended(node, report.end, now);
  }
}

void Engine::client_gone(const std::string& agent, RunId run) {
  cluster_.client_gone(agent, run, os::now());
}

void Engine::watch(const std::vector<core::Client>& clients) {
  for (const auto& [run, process] : clients) {
    if (const auto session = session_of(process.agent)) send(*session, wire::WatchClient{run, process});
  }
}

void Engine::note(Event event) {
  event.at = os::now();
  batch_.writes.events.push_back(std::move(event));
}

void Engine::keep_payload(Key key, std::string content) {
  if (stored_payloads_.insert(key).second) batch_.writes.payloads.emplace(key, std::move(content));
}

void Engine::carry_on() {
  const Duration began = os::uptime();
  cluster_.carry_on(os::now(), new_stint());
  statistics_.worked(began, cluster_.counts(), cluster_.is_passing());
}

Batch Engine::take_batch() {
  go_on_with_bulk_changes();
  remove_lost_nodes();
  const Duration began = os::uptime();
  // Work that has paused has stints of its own.
  core::Changes changes = cluster_.settle(os::now(), has_work_left() ? [] { return true; } : new_stint());
  statistics_.worked(began, cluster_.counts(), cluster_.is_passing());
  for (core::Order& order : changes.orders) {
    pass_on(order);
  }
  for (const auto& [node, issued] : changes.reboots) {
    if (const auto link = node_links_.find(node); link != node_links_.end())
      send(link->second.session, wire::RebootNow{issued});
  }
  for (core::NodeNews& news : changes.node_news) {
    os::log_warning(news.text, {{"event", news.kind}, {"node", news.node}});
    note({.kind = std::string(news.kind), .subject = std::move(news.node), .text = std::move(news.text)});
  }
  follow_transient_nodes(changes);
  watch(changes.clients_to_watch);
  for (auto& [run, step] : changes.steps) {
    batch_.publication.steps.push_back(step);
    batch_.writes.steps.push_back(std::move(step));
  }

  if (stored_payloads_.size() > 2 * payloads_after_sweep_ + kFewPayloads) {
    batch_.writes.payloads_to_keep = stored_payloads_ = cluster_.payloads_in_use();
    payloads_after_sweep_ = stored_payloads_.size();
  }

  purge_if_due(os::now());

  Batch batch = std::exchange(batch_, {});
  batch.publication.jobs.insert(batch.publication.jobs.end(), changes.jobs.begin(), changes.jobs.end());
  batch.publication.forgotten = std::move(changes.forgotten);
  batch.publication.nodes = std::move(changes.nodes);
  batch.writes.jobs = std::move(changes.jobs);
  batch.writes.past_attempts = std::move(changes.past_attempts);
  batch.writes.nodes = std::move(changes.node_statuses);
  batch.writes.forgotten_nodes = std::move(changes.forgotten_nodes);
  if (changes.reservations) reservations_ = *changes.reservations;
  if (changes.accounts) accounts_ = batch.publication.accounts = batch.writes.accounts = changes.accounts;
  batch.publication.reservations = batch.writes.reservations = std::move(changes.reservations);
  batch.writes.usage = std::move(changes.usage);
  batch.writes.last_reservation = changes.last_reservation;
  batch.publication.points.insert(batch.publication.points.end(), changes.points.begin(), changes.points.end());
  batch.writes.points = std::move(changes.points);
  batch.mail = std::move(changes.mail);
  publish_access(batch);
  return batch;
}

}  // namespace slipway::controller
