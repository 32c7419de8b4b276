#include "agent/daemon.hpp"

#include <csignal>

#include "agent/client_watch.hpp"
#include "agent/departure.hpp"
#include "agent/door.hpp"
#include "agent/examiner.hpp"
#include "agent/gpu_watch.hpp"
#include "agent/grid_root.hpp"
#include "agent/health_check.hpp"
#include "agent/machine.hpp"
#include "agent/rebooter.hpp"
#include "agent/shepherds.hpp"
#include "agent/spool.hpp"
#include "agent/stream_door.hpp"
#include "agent/stream_server.hpp"
#include "base/host_list.hpp"
#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "hardware/container_limits.hpp"
#include "isolation/enclosure.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/pid_file.hpp"
#include "os/process.hpp"

namespace slipway::agent {
namespace {

// What this agent has found out about its machine.
struct Site {
  NodeFacts facts;
  node::Surroundings surroundings;
  std::string ground;
  Examination findings;
  std::shared_ptr<hardware::Inspector> inspector = std::make_shared<hardware::Inspector>();
};

Result<Site> survey_site(const Options& options, const std::string& state_dir) {
  Site site{describe_machine(),
            {options.dir.root, os::program_directory(), os::ClusterDir::spool_in(state_dir), options.dir.grid_root()}};
  if (options.login_only) return site;

  auto survey = site.inspector->survey();
  TRY(survey);
  const bool shares_cpus = hardware::keep_within(hardware::container_limits(), survey->hardware);
  isolation::Ground ground = isolation::prepare_ground();
  site.ground = ground.location;
  site.findings.cgroup_problem = ground.problem;
  site.facts.hardware = survey->hardware;
  site.facts.enforced = std::move(ground.enforced);
  // Bound to the first few of the host's CPUs, the jobs of all such containers would crowd there.
  if (shares_cpus) std::erase(site.facts.enforced, "cpus");

  // An emulated node's declared CPUs and GPUs are not this machine's.
  const std::string marker = state_dir + "/emulated";
  if (options.emulate) TRY(os::replace_file(marker, "", 0644));
  site.facts.emulated = os::exists(marker);
  if (site.facts.emulated) {
    std::erase_if(site.facts.enforced, [](const std::string& limit) { return limit != "memory"; });
    if (!site.facts.enforced.empty()) site.findings.cgroup_problem.clear();
    return site;
  }
  site.findings.gpu_driver = survey->gpu_driver;
  site.findings.gpu_problem = survey->gpu_problem;
  site.facts.gpus = std::move(survey->gpus);
  if (!shares_cpus) site.surroundings.topology = std::move(survey->topology);
  site.surroundings.filters_devices = contains(site.facts.enforced, "devices");
  return site;
}

// For HealthCheckProgram and RebootProgram, which may call the commands.
std::vector<std::string> upkeep_environment(const Options& options) {
  return {"PATH=" + os::program_directory() + ":/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
          "SLIPWAY_DIR=" + options.dir.root, "SLURMD_NODENAME=" + options.name};
}

// Joins the agent's parts.
class Agent {
 public:
  Agent(const Options& options, const std::string& state_dir, Membership membership, Site site)
      : options_(&options),
        site_(std::move(site)),
        membership_(std::move(membership)),
        shepherds_(loop_, site_.surroundings, site_.ground, shepherd_handlers()),
        uplink_(loop_, membership_, options.name, uplink_handlers()),
        stream_server_(loop_, state_dir + "/stream-port", [this](RunId run) { return shepherds_.connect(run); }),
        clients_(loop_, [this](RunId run) { uplink_.send(wire::ClientGone{run}); }),
        gpus_(loop_, shepherds_, [this] { uplink_.send(health()); }),
        health_check_(loop_, upkeep_environment(options), state_dir + "/failed-check", health_check_handlers()),
        spool_watch_(loop_, site_.surroundings.spool, [this] { uplink_.send(health()); }),
        rebooter_(loop_, upkeep_environment(options), [this](const auto& failure) { uplink_.send(failure); }),
        examiner_(loop_, site_.surroundings, site_.findings, [this](const auto& answer) { uplink_.send(answer); }) {}

  Result<> run() {
    // Among agents that share a folder, as emulated nodes do, a login agent keeps the doors.
    if (options_->login_only || !os::exists(options_->dir.login_agent())) TRY(open_doors());
    auto incarnation = shepherds_.adopt();
    TRY(incarnation);
    site_.facts.incarnation = *std::move(incarnation);
    if (!options_->login_only) spool_watch_.check();
    if (!site_.facts.gpus.empty()) gpus_.start(site_.inspector);
    loop_.on_signal(SIGTERM, [this] { stop(); });
    loop_.on_signal(SIGINT, [this] { stop(); });
    loop_.run();
    return outcome_;
  }

 private:
  // A second signal cuts a departure short.
  void stop() {
    if (options_->transient && !departure_) {
      departure_.emplace(loop_, shepherds_, uplink_, *options_->transient, [this] { loop_.stop(); });
    } else {
      loop_.stop();
    }
  }

  wire::Stay stay() const {
    if (departure_) return wire::Stay::leaving;
    return options_->transient ? wire::Stay::transient : wire::Stay::lasting;
  }

  void on_left() {
    if (departure_) loop_.stop();
  }

  Result<> open_doors() {
    auto for_streams = os::listen_unix(options_->dir.stream_door(), 0666);
    TRY(for_streams);
    stream_door_.emplace(loop_, *std::move(for_streams), uplink_, membership_);
    auto for_calls = os::listen_unix(options_->dir.door(), 0666);
    TRY(for_calls);
    door_.emplace(loop_, *std::move(for_calls), uplink_);
    return {};
  }

  Shepherds::Handlers shepherd_handlers() {
    return {
        .on_script_end = [this](const RunEnded& end) { uplink_.send(wire::EndReport{end, os::now(), true}); },
        .on_end = [this](const RunEnded& end) { report(end); },
        .on_stuck_changed = [this] { uplink_.send(health()); },
    };
  }

  HealthCheck::Handlers health_check_handlers() {
    return {
        .has_jobs = [this] { return !shepherds_.runs().occupants().empty(); },
        .on_news = [this] { uplink_.send(health()); },
    };
  }

  Uplink::Handlers uplink_handlers() {
    return {
        .hello = [this](const std::string& local_host) { return hello(local_host); },
        .on_up = [this] { report_all(); },
        .on_down = [this] { link_lost(); },
        .on_message = [this](const wire::ToAgent& message) { receive(message); },
        .on_hopeless = [this](const Error& error) { give_up(error); },
    };
  }

  wire::Hello hello(const std::string& local_host) {
    wire::Hello hello{.runs_jobs = !options_->login_only,
                      .facts = site_.facts,
                      .runs = shepherds_.runs().held(),
                      .health = health(),
                      .sent = os::now(),
                      .stay = stay(),
                      .partition = options_->partition};
    if (options_->login_only) return hello;
    const Address as_controller{membership_.local_wildcard().value_or(local_host), 0};
    const auto address = stream_server_.listen(options_->listen.value_or(as_controller), membership_);
    if (!address) {
      give_up(address.error());
      return hello;
    }
    const bool needs_host = address->is_wildcard() && (options_->listen || !membership_.follows_local_controller());
    hello.stream_address = Address{needs_host ? local_host : address->host, address->port}.to_string();
    return hello;
  }

  NodeHealth health() const {
    const std::string& failure = spool_watch_.failure().empty() ? health_check_.failure() : spool_watch_.failure();
    return {shepherds_.runs().stuck(), gpus_.faults(), failure};
  }

  void obey(const RunOrder& order) {
    if (const auto* const launch = std::get_if<Launch>(&order)) spool_watch_.expect_script(launch->script.size());
    shepherds_.obey(order);
  }

  void hold(const Upkeep& upkeep) {
    if (options_->login_only) return;
    health_check_.configure(upkeep);
    rebooter_.configure(upkeep);
  }

  void receive(const wire::ToAgent& message) {
    std::visit(Overloaded{
                   [&](const RunOrder& order) { obey(order); },
                   [&](const wire::RelayedReply& reply) { door_->answer(reply); },
                   [&](const wire::NodeLocated& answer) { stream_door_->located(answer); },
                   [&](const wire::WatchClient& client) { clients_.watch(client.run, client.process); },
                   [&](const wire::Measure& request) {
                     uplink_.send(wire::Measured{
                         request.number, {shepherds_.measure(request.job).steps, gpus_.latest_use(request.job)}});
                   },
                   [&](const wire::HoldConfig& config) { hold(config.upkeep); },
                   [&](const wire::RebootNow& order) { rebooter_.obey(order); },
                   [&](const wire::Examine& request) { examiner_.examine(request); },
                   [&](const wire::Left& /*left*/) { on_left(); },
                   [](const auto& /*for_the_uplink*/) {},
               },
               message);
  }

  void report(RunEnded end) {
    // First, so that a job which is given back does not come here again.
    if (end.cause == EndCause::requeued) spool_watch_.check();
    gpus_.add_usage(end.run, end.usage);
    uplink_.send(wire::EndReport{std::move(end), os::now()});
    if (!uplink_.is_up()) shepherds_.sync();
  }

  void report_all() {
    if (!options_->login_only) uplink_.send(health());
    for (const RunEnded& end : shepherds_.runs().unacknowledged()) {
      report(end);
    }
    if (departure_) departure_->tell_controller();
  }

  void link_lost() {
    if (door_) door_->link_lost();
    shepherds_.sync();
  }

  void give_up(const Error& error) {
    outcome_ = fail(error);
    loop_.stop();
  }

  net::EventLoop loop_;
  const Options* options_;
  Site site_;
  Membership membership_;
  Shepherds shepherds_;
  Uplink uplink_;
  StreamServer stream_server_;
  ClientWatch clients_;
  GpuWatch gpus_;
  HealthCheck health_check_;
  SpoolWatch spool_watch_;
  Rebooter rebooter_;
  Examiner examiner_;
  std::optional<Door> door_;
  std::optional<StreamDoor> stream_door_;
  std::optional<Departure> departure_;
  Result<> outcome_;
};

}  // namespace

Result<> run(const Options& options) {
  os::prepare_daemon();
  // A shepherd's end is seen on its socket, whichever agent started it, so nobody waits for one.
  ::signal(SIGCHLD, SIG_IGN);

  TRY(check_host_name(options.name));
  if (options.login_only && (options.transient || !options.partition.empty())) {
    return fail(Errc::invalid_input, "--transient and --partition are for a node, and not for a login host");
  }
  const os::ClusterDir& dir = options.dir;
  const std::string state_dir = options.login_only ? dir.login_agent() : dir.agent(options.name);
  TRY(os::make_directories(dir.run(), 0755));
  TRY(os::make_directories(state_dir, 0755));
  TRY(prepare_grid_root(dir));
  const auto pid_file = os::claim_pid_file(dir.pid_file(options.login_only ? "login" : "agent-" + options.name));
  TRY(pid_file);

  auto membership = Membership::open(dir, state_dir, options.introduction);
  TRY(membership);
  auto site = survey_site(options, state_dir);
  TRY(site);
  return Agent(options, state_dir, *std::move(membership), *std::move(site)).run();
}

}  // namespace slipway::agent
