// The Engine's dealings with agents: who is let in, what each holds, and how its clock stands.
#include <fmt/core.h>

#include <algorithm>

#include "base/host_list.hpp"
#include "controller/engine/engine.hpp"
#include "os/host.hpp"
#include "os/log.hpp"

namespace slipway::controller {
namespace {

constexpr Seconds kNotableSkew{30};

std::string_view proof_name(wire::Proof kind) {
  if (kind == wire::Proof::token) return "token";
  return kind == wire::Proof::munge ? "MUNGE credential" : "secret";
}

}  // namespace

Result<> Engine::enrol(SessionId session, const wire::Enrol& request) {
  auto enrolled = authority_->enrol(request, os::now(), *configuration_.settings, batch_.writes);
  TRY(enrolled);
  os::log_info(fmt::format("issued a certificate to {}", request.name));
  note({.kind = "host.join",
        .subject = request.name,
        .text = fmt::format("it was given a certificate for its {}", proof_name(request.kind))});
  send(session, *std::move(enrolled));
  return {};
}

Result<> Engine::admit(const net::HostIdentity& host) {
  return authority_->admit(host, os::now(), batch_.writes);
}

Result<> Engine::node_connected(const std::string& name, SessionId session, const wire::Hello& hello) {
  TRY(declare(name, hello));
  node_links_[name] = {session, hello.facts};
  note({.kind = "node.connect", .subject = name, .text = "agent " + hello.facts.agent_version});
  cluster_.node_connected(name, hello.facts, hello.runs, os::now());
  node_health(name, hello.health);
  return {};
}

void Engine::node_disconnected(const std::string& name, std::string_view why) {
  node_links_.erase(name);
  note({.kind = "node.disconnect", .subject = name, .text = std::string(why)});
  cluster_.node_disconnected(name, os::now());
}

void Engine::node_health(const std::string& node, const NodeHealth& health) {
  node_links_.at(node).health = health;
  cluster_.node_health(node, health, os::now());
}

void Engine::reboot_failed(const std::string& node, const wire::RebootFailed& failure) {
  cluster_.reboot_failed(node, failure.issued, failure.why, os::now());
}

void Engine::agent_connected(const net::HostIdentity& host, SessionId session, const wire::Hello& hello) {
  const auto node = node_links_.find(host.name);
  const bool runs_jobs = node != node_links_.end() && node->second.session == session;
  agent_links_[host.fingerprint] = {session, host, runs_jobs, hello.facts.agent_version};
  agent_links_[host.fingerprint].is_transient = hello.stay != wire::Stay::lasting;
  send(session, wire::HoldConfig{configuration_.version, configuration_.settings->upkeep});
  send(session, wire::Welcome{});
  heard_from(host.fingerprint, hello.sent);
  watch(cluster_.clients_on(host.fingerprint));
}

void Engine::agent_disconnected(const std::string& agent, SessionId session) {
  if (session_of(agent) != session) return;
  const AgentLink link = agent_links_.extract(agent).mapped();
  if (link.is_transient && cluster_.find_node(link.host.name) == nullptr) authority_->forget(agent, batch_.writes);
}

std::optional<SessionId> Engine::session_of(const std::string& agent) const {
  const auto link = agent_links_.find(agent);
  return link == agent_links_.end() ? std::nullopt : std::optional(link->second.session);
}

void Engine::config_held(const std::string& agent, std::uint64_t version) {
  const auto link = agent_links_.find(agent);
  if (link == agent_links_.end()) return;
  link->second.config_version = version;
  if (link->second.runs_jobs) cluster_.node_holds(link->second.host.name, version, os::now());
}

bool Engine::heard_from(const std::string& agent, Instant sent) {
  const auto found = agent_links_.find(agent);
  if (found == agent_links_.end()) return false;
  AgentLink& link = found->second;
  const Instant now = os::now();
  const Duration before = std::exchange(link.clock_offset, sent == Instant() ? Duration{0} : sent - now);
  const bool is_newly_off = abs(link.clock_offset) > kNotableSkew && abs(before) <= kNotableSkew;
  if (is_newly_off) {
    const std::string text =
        fmt::format("its clock is {} s {} the controller's", abs(round<Seconds>(link.clock_offset)).count(),
                    sent > now ? "ahead of" : "behind");
    os::log_warning(text, {{"host", link.host.name}});
    note({.kind = "host.clock", .subject = link.host.name, .text = text});
  }

  auto renewed = authority_->renew_if_due(link.host, now, configuration_.settings->certificate_lifetime, batch_.writes);
  if (!renewed) return is_newly_off;
  note({.kind = "host.renew", .subject = link.host.name, .text = "until " + format_instant(link.host.expires)});
  send(link.session, wire::Renewed{*std::move(renewed)});
  return true;
}

Result<Hosts> Engine::answer(const Caller& /*caller*/, const DescribeHosts& /*inquiry*/) const {
  const auto own = net::identity_in(authority_->credentials().certificate);
  TRY(own);
  Hosts all{.config_version = configuration_.version, .authority_expires = own->expires, .now = os::now()};
  std::set<std::string> nodes_listed;
  const auto add = [&](const Member& member, const AgentLink* link) {
    HostView view{.member = member};
    const Node* const node = cluster_.find_node(member.name);
    const bool may_be_node = link == nullptr ? member.role != HostRole::login : link->runs_jobs;
    view.is_node = node != nullptr && may_be_node && !member.revoked && nodes_listed.insert(member.name).second;
    if (view.is_node) view.config_version = node->status.config_version;
    if (view.is_node && node->status.facts) view.agent_version = node->status.facts->agent_version;
    if (link) view = {member, view.is_node, true, link->config_version, link->version, link->clock_offset};
    all.hosts.push_back(std::move(view));
  };

  for (const auto& [key, link] : agent_links_) {
    add(authority_->members().at(key), &link);
  }
  for (const auto& [key, member] : authority_->members()) {
    if (!agent_links_.contains(key)) add(member, nullptr);
  }
  for (const NodeSettings& node : configuration_.settings->nodes) {
    if (!nodes_listed.contains(node.name) && cluster_.find_node(node.name) != nullptr)
      add({.name = node.name}, nullptr);
  }
  std::ranges::stable_sort(all.hosts, host_less,
                           [](const HostView& host) -> std::string_view { return host.member.name; });
  return all;
}

Result<Done> Engine::carry_out(const Caller& caller, const RevokeHost& request) {
  if (!caller.admin) return fail(Errc::admin_only, "only an admin may revoke a host");
  const auto own = authority_->members().find(caller.process.agent);
  if (own != authority_->members().end() && own->second.name == request.name) {
    return fail(Errc::invalid_input, "that is the host through which this command reaches the cluster",
                "run it on another");
  }
  const std::vector<std::string> keys = authority_->revoke(request.name, os::now(), batch_.writes);
  if (keys.empty()) {
    return fail(Errc::unknown_node, fmt::format("no host has joined as '{}'", request.name),
                "'slipway hosts' lists them");
  }
  for (const std::string& key : keys) {
    if (const auto session = session_of(key)) sessions_to_close_.push_back(*session);
  }
  if (cluster_.find_node(request.name) == nullptr) return Done{};
  return cluster_.update_nodes(caller, {{request.name}, NodeAction::down, "Certificate revoked"}, os::now());
}

Result<Token> Engine::carry_out(const Caller& caller, const IssueToken& request) {
  if (!caller.admin) return fail(Errc::admin_only, "only an admin may make a join token");
  if (request.role > HostRole::full) return fail(Errc::unsupported, "this controller does not know that role");
  const Instant expires = os::now() + std::min(request.lifetime, kUnlimited);
  return Token{authority_->issue_token({{}, request.role, expires, os::now(), caller.identity.name}, batch_.writes),
               address_, expires};
}

Result<Tokens> Engine::answer(const Caller& caller, const ListTokens& /*inquiry*/) const {
  if (!caller.admin) return fail(Errc::admin_only, "only an admin may list the join tokens");
  return Tokens{authority_->tokens(os::now())};
}

Result<Done> Engine::carry_out(const Caller& caller, const RevokeToken& request) {
  if (!caller.admin) return fail(Errc::admin_only, "only an admin may revoke a join token");
  TRY(authority_->revoke_token(request.id, batch_.writes));
  return Done{};
}

}  // namespace slipway::controller
