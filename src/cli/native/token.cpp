#include <fmt/core.h>

#include <array>

#include "cli/common/console.hpp"
#include "cli/common/json.hpp"
#include "cli/common/subcommand.hpp"
#include "cli/native/admin/table.hpp"
#include "cli/native/commands.hpp"
#include "cli/native/time_options.hpp"
#include "client/client.hpp"
#include "os/host.hpp"

namespace slipway::cli::native {
namespace {

struct TokenOptions {
  os::ClusterDir dir;
  IssueToken request{.lifetime = std::chrono::hours{24}};
  bool json = false;
};

Result<> set_role(TokenOptions& options, std::string_view value) {
  const auto role = parse_host_role(value);
  if (!role)
    return fail(Errc::invalid_input, fmt::format("'{}' is not a role", value), "choose full, compute or login");
  options.request.role = *role;
  return {};
}

Result<> set_lifetime(TokenOptions& options, std::string_view value) {
  const auto lifetime = parse_length_of_time(value);
  TRY(lifetime);
  options.request.lifetime = *lifetime;
  return {};
}

constexpr Option<TokenOptions> kTokenJson{{.name = "json", .help = "Print JSON"}, set_flag<&TokenOptions::json>};

constexpr std::array kTokenOptions{
    kDirOption<TokenOptions>,
    Option<TokenOptions>{{.name = "role", .value = "ROLE", .help = "full (the default), compute or login"}, set_role},
    Option<TokenOptions>{
        {.name = "valid-for", .value = "TIME", .help = "How long machines can join with it (default: 1-00, a day)"},
        set_lifetime},
    kTokenJson,
};

constexpr std::array kKnownTokenOptions{kDirOption<TokenOptions>, kTokenJson};

std::string token_json(const Token& token) {
  JsonWriter json;
  json.begin_object().field("token", token.text).field("address", token.address);
  return json.field("expires", unix_seconds(token.expires)).end().text();
}

// Only the token goes to standard output, for $(slipway token).
Result<> run(const TokenOptions& options) {
  const auto token = Client(options.dir).call(options.request);
  TRY(token);
  print(options.json ? token_json(*token) : token->text + "\n");

  auto address = Address::parse(token->address);
  TRY(address);
  if (address->is_loopback()) {
    print_error(
        fmt::format("slipway token: the controller listens only on loopback ({}), so other machines cannot connect; "
                    "run 'slipway up --listen ADDRESS' first",
                    token->address));
    return {};
  }
  if (address->is_wildcard()) address->host = os::host_name();
  print_hint(fmt::format("until {}, run on the new machine: slipwayd agent --join {} --token TOKEN",
                         format_instant(token->expires), address->to_string()));
  return {};
}

bool is_endless(const TokenView& token) {
  return token.expires - token.issued > kUnlimited / 2;
}

std::string tokens_json(const Tokens& listed) {
  JsonWriter json;
  json.begin_object().key("tokens").begin_array();
  for (const TokenView& token : listed.tokens) {
    json.begin_object().field("id", token.id).field("role", host_role_name(token.role));
    json.field("issued", unix_seconds(token.issued)).field("issuer", token.issuer).key("expires");
    is_endless(token) ? json.null() : json.value(unix_seconds(token.expires));
    json.end();
  }
  return json.end().end().text();
}

Result<> list_tokens(const TokenOptions& options) {
  const auto listed = Client(options.dir).call(ListTokens{});
  TRY(listed);
  if (options.json) {
    print(tokens_json(*listed));
    return {};
  }
  std::vector<std::vector<std::string>> rows{{"ID", "ROLE", "ISSUED", "BY", "EXPIRES"}};
  for (const TokenView& token : listed->tokens) {
    rows.push_back({token.id, std::string(host_role_name(token.role)), format_instant(token.issued),
                    token.issuer.empty() ? "(local)" : token.issuer,
                    is_endless(token) ? "never" : format_instant(token.expires)});
  }
  print_table(rows);
  return {};
}

Result<> revoke_token(const TokenOptions& options, const std::string& id) {
  TRY(Client(options.dir).call(RevokeToken{id}));
  print(options.json
            ? JsonWriter().begin_object().field("revoked", std::vector{id}).end().text()
            : fmt::format("Revoked token {}. Hosts that have joined with it stay: see 'slipway hosts'.\n", id));
  return {};
}

}  // namespace

int token(Arguments arguments) {
  const TokenOptions defaults{os::ClusterDir::for_clients()};
  const std::string_view action = arguments.empty() ? std::string_view() : arguments.front();
  if (action == "list") {
    return run_subcommand({"slipway token list", "Lists the tokens that have not expired, without their secrets.", "",
                           "slipway token list"},
                          kKnownTokenOptions, arguments.subspan(1), defaults, list_tokens);
  }
  if (action == "revoke") {
    return run_subcommand({"slipway token revoke", "Keeps any more machines from joining with a token.", "ID",
                           "slipway token revoke 3f9a1c2b # With an id from 'slipway token list'"},
                          kKnownTokenOptions, arguments.subspan(1), defaults, revoke_token);
  }
  if (!action.empty() && !action.starts_with('-')) {
    return refuse_action("slipway token", action, std::to_array<std::string_view>({"list", "revoke"}));
  }
  return run_subcommand({"slipway token",
                         "Prints a token with which other machines can join.\n"
                         "See also 'slipway token list' and 'slipway token revoke ID'.",
                         "",
                         "slipway token # Good for a day\n"
                         "slipway token --role compute --valid-for 7-0 # For compute nodes, for a week"},
                        kTokenOptions, arguments, defaults, run);
}

}  // namespace slipway::cli::native
