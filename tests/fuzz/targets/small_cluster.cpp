#include "small_cluster.hpp"

#include "base/overloaded.hpp"
#include "cli/slurm/history/fields.hpp"
#include "cli/slurm/queue/fields.hpp"
#include "config/config.hpp"
#include "core/cluster.hpp"
#include "grid/translate.hpp"
#include "model/bounds.hpp"
#include "wire/calls.hpp"

namespace slipway::fuzz {
namespace {

constexpr const char* kConfiguration = R"(
    GresTypes=gpu
    Licenses=fluent:4
    MaxMemPerCPU=4000
    NodeName=c[1-2] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=16000 Gres=gpu:v100:2 Features=a,b
    PartitionName=normal Nodes=ALL Default=YES
    PartitionName=short Nodes=c1 MaxTime=60)";

class SmallCluster {
 public:
  SmallCluster() : core_(settings(), {}, kNow) {
    for (const NodeSettings& node : settings()->nodes) {
      core_.node_connected(node.name, {}, {}, kNow);
    }
    INVARIANT(core_.submit(user_, {.spec = {.directory = "/", .resources = {.min_nodes = 2}}}, kNow).has_value());
    const SubmitJob array{.spec = {.directory = "/"}, .array = IndexSet::parse("1-9"), .hold = true};
    INVARIANT(core_.submit(user_, array, kNow).has_value());
    core_.settle(kNow);
  }

  std::vector<Job> change(Change& change) {
    const Accounts accounts = initial_accounts();
    const grid::Site site{settings().get(), &accounts};
    std::visit(Overloaded{[&](SubmitJob& job) {
                            if (grid::translate(site, job.spec)) (void)core_.submit(user_, job, kNow);
                          },
                          [&](UpdateJobs& jobs) {
                            if (grid::translate(site, jobs.update)) core_.update(user_, jobs, kNow);
                          },
                          [&](CancelJobs& jobs) { core_.cancel(user_, jobs, kNow); },
                          [&](SignalJobs& jobs) { core_.signal(user_, jobs, kNow); },
                          [&](HoldJobs& jobs) { core_.hold(user_, jobs, kNow); },
                          [&](RequeueJobs& jobs) { core_.requeue(user_, jobs, kNow); },
                          [&](CreateStep& step) { (void)core_.create_step(user_, step, kNow); },
                          [&](SignalStep& step) { (void)core_.signal_step(user_, step, kNow); },
                          [&](SuspendJobs& jobs) { core_.suspend(admin_, jobs, kNow); },
                          [&](UpdateNodes& nodes) { (void)core_.update_nodes(admin_, nodes, kNow); },
                          [&](EditAccounts& edit) { (void)core_.edit_accounts(admin_, edit, kNow); },
                          [&](ChangeReservation& edit) { (void)core_.change_reservation(admin_, edit, kNow); },
                          [](auto& /*beyond_the_core*/) {}},
               change);

    // One more job meets whatever an admin has changed.
    (void)core_.submit(user_, {.spec = {.directory = "/"}}, kNow);
    std::vector<Job> changed;
    for (const wire::SharedPack& job : core_.settle(kNow).jobs) {
      changed.push_back(job->unpack());
      (void)core_.explain(user_, {{job->id}}, kNow);
    }
    return changed;
  }

 private:
  static const std::shared_ptr<const Settings>& settings() {
    static const auto parsed = std::make_shared<const Settings>(config::parse({kConfiguration}).value());
    return parsed;
  }

  Caller user_{.identity = {.uid = Uid{1000}, .name = "alice"}};
  Caller admin_{.identity = {.name = "root"}, .admin = true};
  core::Cluster core_;
};

}  // namespace

std::vector<Job> carry_out(std::string_view call) {
  auto decoded = wire::decode<wire::Call>(call);
  if (!decoded || !check_bounds(decoded->request, call.size())) return {};
  auto* const change = std::get_if<Change>(&decoded->request);
  return change ? SmallCluster().change(*change) : std::vector<Job>();
}

std::vector<Job> carry_out(Change change) {
  if (auto* const job = std::get_if<SubmitJob>(&change)) job->spec.directory = "/";
  return carry_out(wire::encode(wire::Call{.request = std::move(change)}));
}

void list(std::span<const Job> jobs) {
  namespace slurm = cli::slurm;
  static const auto columns = slurm::Columns::parse("all", slurm::history::headings(), std::nullopt).value();
  const slurm::queue::Listing listing{.list = {.now = kNow}};
  const slurm::history::Directory directory;
  const slurm::history::Report report{.list = {.now = kNow}, .directory = &directory};
  for (const Job& job : jobs.first(std::min<std::size_t>(jobs.size(), 2))) {
    for (const auto& field : slurm::queue::job_fields()) {
      field.value({&listing, &job});
    }
    slurm::history::line_of(columns, {report, job});
  }
}

}  // namespace slipway::fuzz
