// What the commands of one run of scontrol share.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/common/options.hpp"
#include "cli/slurm/control/records.hpp"
#include "client/client.hpp"

namespace slipway::cli::slurm::control {

struct Session {
  bool all = false;
  bool details = false;
  bool future = false;
  bool one_line = false;
  bool quiet = false;
  bool ended = false;   // By `quit`.
  bool failed = false;  // Any command so far.
  Client client;

  void print_record(Record lines) const;
  void print_none(std::string_view things) const;

  // Each of these marks the session as failed. The first three write to standard error.
  void complain(std::string_view line, std::string_view remedy = {});
  void complain(std::string_view line, const Error& cause);
  void report(std::string_view call, const Error& error);  // "CALL error: " and Slurm's words.
  void not_found(std::string_view kind, std::string_view name);

  // Reports a failure as one of Slurm's `call`.
  template <class Message>
  std::optional<typename Message::Reply> ask(std::string_view call, Message message) {
    auto reply = client.call(std::move(message));
    if (reply) return *std::move(reply);
    report(call, reply.error());
    return std::nullopt;
  }
};

}  // namespace slipway::cli::slurm::control
