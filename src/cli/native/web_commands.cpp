// The ways in to the dashboard and the HTTP API.
#include "cli/native/web_commands.hpp"

#include <fmt/core.h>

#include <array>

#include "cli/common/console.hpp"
#include "cli/common/json.hpp"
#include "cli/common/subcommand.hpp"
#include "cli/native/admin/table.hpp"
#include "cli/native/time_options.hpp"
#include "client/client.hpp"

namespace slipway::cli::native {
namespace accessing {
namespace {

constexpr std::chrono::minutes kLinkLifetime{10};
constexpr std::array<std::string_view, 3> kKindNames{"api", "link", "session"};

struct Options {
  os::ClusterDir dir = os::ClusterDir::for_clients();
  bool json = false;
  std::string label;
  Seconds lifetime = std::chrono::days{30};
};

constexpr std::array kPlainOptions{
    kDirOption<Options>,
    Option<Options>{{.name = "json", .help = "Print JSON"}, set_flag<&Options::json>},
};

constexpr std::array kCreateOptions{
    kPlainOptions[0],
    kPlainOptions[1],
    Option<Options>{{.name = "label", .value = "TEXT", .help = "What it is for"}, set_text<&Options::label>},
    Option<Options>{{.name = "valid-for", .value = "TIME", .help = "Up to 366 days (default: 30-00, thirty days)"},
                    set_parsed<&Options::lifetime, parse_length_of_time>},
};

Result<std::string> fetch_url(const Client& client) {
  const auto cluster = client.call(DescribeCluster{});
  TRY(cluster);
  if (!cluster->web_address.empty()) return cluster->web_address;
  return fail(Errc::unsupported, "the controller serves no HTTP", "turn it on with 'slipway up --web 127.0.0.1:0'");
}

JsonWriter& add_token(JsonWriter& json, const AccessToken& token) {
  json.field("id", token.id).field("user", token.owner.name).field("label", token.label);
  json.field("kind", kKindNames.at(std::to_underlying(token.kind)));
  return json.field("issued", unix_seconds(token.issued)).field("expires", unix_seconds(token.expires));
}

// The secret is in the fragment, which a browser sends to no server and no proxy logs.
Result<> print_link(const Options& options) {
  const Client client(options.dir);
  const auto url = fetch_url(client);
  TRY(url);
  const auto issued = client.call(IssueAccessToken{AccessKind::sign_in, "sign-in link", kLinkLifetime});
  TRY(issued);
  const std::string link = fmt::format("{}#/sign-in/{}", *url, issued->secret);
  if (options.json) {
    JsonWriter json;
    json.begin_object().field("link", link).field("url", *url);
    print(json.field("expires", unix_seconds(issued->token.expires)).end().text());
    return {};
  }
  print(link + '\n');
  print_hint(fmt::format("it signs in {}, once, within {} minutes", issued->token.owner.name, kLinkLifetime.count()));
  if (url->contains("//127.0.0.1:")) {
    const std::string port = url->substr(url->rfind(':') + 1, url->size() - url->rfind(':') - 2);
    print_hint(fmt::format("from another machine, first run there: ssh -NL {0}:127.0.0.1:{0} CONTROLLER", port));
  }
  return {};
}

// Only the token goes to standard output, for $(slipway api-token create).
Result<> create(const Options& options) {
  const Client client(options.dir);
  const auto url = fetch_url(client);
  TRY(url);
  const auto issued = client.call(IssueAccessToken{AccessKind::api, options.label, options.lifetime});
  TRY(issued);
  if (options.json) {
    JsonWriter json;
    print(add_token(json.begin_object(), issued->token).field("token", issued->secret).field("url", *url).end().text());
    return {};
  }
  print(issued->secret + '\n');
  print_hint(fmt::format("it is not shown again. Until {}: curl -H \"Authorization: Bearer $TOKEN\" {}api/v1/jobs",
                         format_instant(issued->token.expires), *url));
  return {};
}

Result<> list(const Options& options) {
  const auto listed = Client(options.dir).call(ListAccessTokens{});
  TRY(listed);
  JsonWriter json;
  json.begin_object().key("tokens").begin_array();
  std::vector<std::vector<std::string>> rows{{"ID", "USER", "KIND", "ISSUED", "EXPIRES", "LABEL"}};
  for (const AccessToken& token : listed->tokens) {
    add_token(json.begin_object(), token).end();
    rows.push_back({token.id, token.owner.name, std::string(kKindNames.at(std::to_underlying(token.kind))),
                    format_instant(token.issued), format_instant(token.expires), token.label});
  }
  options.json ? print(json.end().end().text()) : print_table(rows);
  return {};
}

Result<> revoke(const Options& options, const std::string& id) {
  TRY(Client(options.dir).call(RevokeAccessToken{id}));
  print(options.json ? JsonWriter().begin_object().field("revoked", id).end().text()
                     : fmt::format("Revoked token {}.\n", id));
  return {};
}

}  // namespace
}  // namespace accessing

int web(Arguments arguments) {
  return run_subcommand({"slipway web", "Prints a link that signs you in to the dashboard.", "",
                         "slipway web\nxdg-open \"$(slipway web)\" # Opens it in a browser"},
                        accessing::kPlainOptions, arguments, accessing::Options{}, accessing::print_link);
}

int api_token(Arguments arguments) {
  constexpr std::array<std::string_view, 3> kActions{"create", "list", "revoke"};
  const accessing::Options defaults;
  const bool names_action = !arguments.empty() && !arguments.front().starts_with('-');
  const std::string_view action = names_action ? std::string_view(arguments.front()) : "list";
  const Arguments rest = arguments.subspan(names_action ? 1 : 0);
  if (action == "create") {
    return run_subcommand({"slipway api-token create", "Prints a token with which a program can use the API as you.",
                           "", "slipway api-token create --label prometheus --valid-for 365-0 # For a year"},
                          accessing::kCreateOptions, rest, defaults, accessing::create);
  }
  if (action == "revoke") {
    return run_subcommand({"slipway api-token revoke", "Ends a token or a session of the dashboard at once.", "ID",
                           "slipway api-token revoke 3f9a1c2b77e0 # With an id from 'slipway api-token list'"},
                          accessing::kPlainOptions, rest, defaults, accessing::revoke);
  }
  if (action != "list") return refuse_action("slipway api-token", action, kActions);
  return run_subcommand({"slipway api-token",
                         "Lists your tokens for the HTTP API, and your sessions of the dashboard. An admin sees all.\n"
                         "See also 'slipway api-token create' and 'slipway api-token revoke ID'.",
                         "", "slipway api-token list\nslipway api-token create # Good for thirty days"},
                        accessing::kPlainOptions, rest, defaults, accessing::list);
}

}  // namespace slipway::cli::native
