#include "controller/daemon.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdlib>

#include "base/text.hpp"
#include "config/config.hpp"
#include "controller/doors/lua_process.hpp"
#include "controller/home.hpp"
#include "controller/server.hpp"
#include "controller/standby.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/log.hpp"
#include "os/pid_file.hpp"
#include "os/process.hpp"
#include "os/users.hpp"
#include "store/backup.hpp"
#include "store/damage.hpp"

namespace slipway::controller {
namespace {

constexpr Seconds kReloadPause{1};

Result<ConfigText> first_configuration(const std::optional<std::string>& file) {
  if (!file) {
    ConfigText text = config::default_text();
    text.main += fmt::format("NodeName={}\n", os::host_name());
    TRY(config::parse(text));
    return text;
  }
  const auto loaded = config::load(*file, [](const std::string& path) { return os::read_file(path); });
  TRY(loaded);
  if (loaded->obstacle) return fail(*loaded->obstacle);
  if (!loaded->text.job_submit.empty()) TRY(try_out_script(loaded->settings));
  std::ranges::for_each(loaded->warnings, os::log_warning);
  if (!loaded->unsupported.empty())
    os::log_warning("unsupported, and without effect: " + join(loaded->unsupported, " "));
  return loaded->text;
}

Failure store_is_lost(const Seat& seat) {
  if (seat.store.is_server()) {
    return fail(Errc::invalid_input,
                fmt::format("{} holds no cluster, and {} has had one", seat.store.shown(), seat.dir.root),
                "move it there with 'slipway store copy', bring back a backup with 'slipway restore FILE', or choose "
                "another --dir");
  }
  return fail(Errc::invalid_input, fmt::format("the store {} is missing or empty", seat.store.path),
              fmt::format("bring back a backup with 'slipway restore FILE', or remove {} to start a new cluster",
                          seat.dir.root));
}

Result<> check_same_cluster(const Seat& seat, const store::Authority& authority) {
  if (!seat.store.is_server() || !belongs_to_another(seat.dir, authority)) return {};
  return fail(Errc::invalid_input, fmt::format("{} holds another cluster than {}", seat.store.shown(), seat.dir.root),
              "give each cluster a database and a folder of its own");
}

// Only what has proved right.
Result<> remember_options(const Options& options) {
  if (options.listen) TRY(os::replace_file(options.dir.listen(), options.listen->to_string() + "\n", 0644));
  return options.store ? remember_store(options.dir, *options.store) : Result<>();
}

// Gives a new store its configuration and its authority.
Result<store::Foundation> found_or_load(store::Store& store, const Options& options, const Seat& seat) {
  auto foundation = store.load_foundation();
  if (!foundation || foundation->config) return foundation;

  if (has_had_a_cluster(seat.dir)) return store_is_lost(seat);
  auto text = first_configuration(options.config_file);
  TRY(text);
  const net::Credentials authority = net::create_authority();
  store::Writes writes{.authority = store::Authority{authority.key, authority.certificate}};
  ConfigRevision first{1, os::now(), os::user_name(os::current_uid()), "the cluster was created"};
  if (options.config_file) {
    first.source = {os::host_name(), os::absolute_path(*options.config_file, os::current_directory().value_or("/"))};
  }
  writes.configs.push_back({std::move(first), *std::move(text)});
  TRY(store.commit(writes));
  return store.load_foundation();
}

Result<std::unique_ptr<Server>> start_server(const Options& options, const Seat& seat) {
  struct stat file{};
  const bool lacks_file = !seat.store.is_server() && (::stat(seat.store.path.c_str(), &file) != 0 || file.st_size == 0);
  if (lacks_file && has_had_a_cluster(seat.dir)) return store_is_lost(seat);
  const auto as_found = seat.store.is_server() ? nullptr : store::hold_as_found(seat.store.path);
  auto store = seat.open_store();
  TRY(store);
  for (const std::string& risk : store->risks()) {
    os::log_warning(fmt::format("{}: {}", seat.store.shown(), risk));
  }
  auto foundation = found_or_load(*store, options, seat);
  TRY(foundation);
  TRY(check_same_cluster(seat, *foundation->authority));
  auto server = std::make_unique<Server>(*std::move(foundation), seat);
  TRY(server->start(*std::move(store)));
  return server;
}

Result<std::optional<net::Credentials>> prepare_to_stand_by(const Options& options, const Seat& seat) {
  auto store = seat.open_store();
  TRY(store);
  const auto trust = store->load_trust();
  TRY(trust);
  if (!trust->authority) return std::nullopt;
  TRY(check_same_cluster(seat, *trust->authority));
  const Authority authority(*trust);
  // A new cluster's token comes a moment after its authority.
  if (!authority.local_token() && trust->tokens.empty()) return std::nullopt;
  TRY(welcome_local_agents(seat.dir, authority, seat.listen));
  TRY(remember_options(options));
  return authority.credentials();
}

// A failed commit may or may not have taken effect, so only the store knows the state. Agents and commands retry.
Result<> serve_from_file(const Options& options, const Seat& seat) {
  auto server = start_server(options, seat);
  TRY(server);
  TRY(remember_options(options));
  while (true) {
    const Result<> outcome = server ? (*server)->run() : fail(server.error());
    if (outcome || store::is_damage(outcome.error())) return outcome;
    os::log_error(fmt::format("{}; loading the store again", outcome.error().problem));
    server = nullptr;
    os::pause_for(kReloadPause);
    server = start_server(options, seat);
  }
}

// Succeeds when it is told to stop.
Result<> stand_by_and_lead(const Options& options, Seat seat, bool& has_served) {
  const auto prepare = [&] {
    auto credentials = prepare_to_stand_by(options, seat);
    has_served = has_served || (credentials && *credentials);
    return credentials;
  };
  const auto epoch = Standby(*seat.election, seat.listen, prepare).wait_for_lease();
  TRY(epoch);
  if (!*epoch) return {};
  seat.epoch = *epoch;
  os::log_info(fmt::format("leading, in epoch {}", std::to_underlying(**epoch)));
  const auto server = start_server(options, seat);
  TRY(server);
  if (!std::exchange(has_served, true)) TRY(remember_options(options));
  return (*server)->run();
}

// Each load of the store is a term of its own, whose epoch fences off a commit that the last one left under way.
Result<> serve_in_turns(const Options& options, Seat seat) {
  const auto listen = net::try_listening(seat.listen);
  TRY(listen);
  seat.listen = *listen;
  const auto id = controller_id(seat.dir);
  TRY(id);
  const Address for_agents{listen->is_wildcard() ? os::host_name() : listen->host, listen->port};
  Election election(seat.store, *id, for_agents.to_string());
  seat.election = &election;

  // Until then, a failure is more likely a mistake than a mishap.
  bool has_served = false;
  while (true) {
    const Result<> outcome = stand_by_and_lead(options, seat, has_served);
    if (outcome || election.outcome().is_hopeless) return outcome;
    const Error& error = outcome.error();
    if (!has_served && error.code != Errc::unreachable && error.code != Errc::stale) return outcome;
    os::log_error(fmt::format("{}; stepping down", error.problem));
    election.resign();
    os::pause_for(kReloadPause);
  }
}

Result<Address> listen_address(const Options& options) {
  if (options.listen) return *options.listen;
  const auto remembered = os::read_file(options.dir.listen());
  return remembered ? Address::parse(trim(*remembered)) : Address{"127.0.0.1", 0};
}

}  // namespace

Result<> run(const Options& options) {
  os::prepare_daemon();
  TRY(os::make_directories(options.dir.run(), 0755));
  TRY(os::make_directories(options.dir.controller(), 0700));
  const auto pid_file = os::claim_pid_file(options.dir.pid_file("controller"));
  TRY(pid_file);
  const auto listen = listen_address(options);
  TRY(listen);
  auto location = locate_store(options.dir, options.store);
  TRY(location);
  // MailProg would inherit them.
  ::unsetenv(kStoreVariable);
  ::unsetenv(kStorePasswordVariable);

  const auto web = web::Server::start(options.dir, options.web);
  TRY(web);
  Seat seat{.dir = options.dir, .store = *std::move(location), .listen = *listen, .web = web->get()};
  if (options.secret_file) {
    auto voucher = net::shared_secret_voucher(*options.secret_file);
    TRY(voucher);
    seat.shared_secret = *std::move(voucher);
  }
  return seat.store.is_server() ? serve_in_turns(options, std::move(seat)) : serve_from_file(options, seat);
}

}  // namespace slipway::controller
