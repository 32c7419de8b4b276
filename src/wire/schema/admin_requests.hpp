#pragma once

#include "model/requests/admin.hpp"
#include "wire/schema/encoding.hpp"

namespace slipway::wire {

void fields(auto& f, Member& member) {
  f(1, member.key);
  f(2, member.name);
  f(3, member.role);
  f(4, member.joined);
  f(5, member.expires);
  f(6, member.revoked);
}

void fields(auto& f, HostView& host) {
  f(1, host.member);
  f(2, host.is_node);
  f(3, host.connected);
  f(4, host.config_version);
  f(5, host.agent_version);
  f(6, host.clock_offset);
}

void fields(auto& f, Hosts& hosts) {
  f(1, hosts.config_version);
  f(2, hosts.hosts);
  f(3, hosts.authority_expires);
  f(4, hosts.now);
}

void fields(auto& f, RevokeHost& request) {
  f(1, request.name);
}

void fields(auto& f, TokenView& token) {
  f(1, token.id);
  f(2, token.role);
  f(3, token.issued);
  f(4, token.issuer);
  f(5, token.expires);
}

void fields(auto& f, Tokens& tokens) {
  f(1, tokens.tokens);
}

void fields(auto& f, RevokeToken& request) {
  f(1, request.id);
}

void fields(auto& f, DiskSpace& disk) {
  f(1, disk.purpose);
  f(2, disk.path);
  f(3, disk.free_bytes);
  f(4, disk.total_bytes);
}

void fields(auto& f, KnownUser& user) {
  f(1, user.name);
  f(2, user.uid);
}

void fields(auto& f, Examination& found) {
  f(1, found.disks);
  f(2, found.users);
  f(3, found.cgroup_problem);
  f(4, found.gpu_driver);
  f(5, found.gpu_problem);
  f(6, found.shepherd_version);
}

void fields(auto& f, ExamineHost& request) {
  f(1, request.key);
  f(2, request.users);
  f(3, request.tmp_fs);
}

void fields(auto& f, StoreReport& report) {
  f(1, report.path);
  f(2, report.bytes);
  f(3, report.disk);
  f(4, report.damage);
  f(5, report.risks);
}

void fields(auto& f, Event& event) {
  f(1, event.sequence);
  f(2, event.at);
  f(3, event.actor);
  f(4, event.host);
  f(5, event.kind);
  f(6, event.subject);
  f(7, event.text);
  f(8, event.refused);
}

void fields(auto& f, Events& events) {
  f(1, events.events);
}

void fields(auto& f, ListEvents& request) {
  f(1, request.after);
  f(2, request.since);
  f(3, request.kind);
  f(4, request.actor);
  f(5, request.limit);
}

}  // namespace slipway::wire
