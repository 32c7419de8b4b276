#include "tests/simulation/world/store.hpp"

#include <ranges>

#include "config/config.hpp"
#include "tests/simulation/world/witness.hpp"
#include "wire/codec.hpp"

namespace slipway::simulation {
namespace {

template <class Map>
std::vector<typename Map::mapped_type> values_of(const Map& map) {
  const auto values = std::views::values(map);
  return {values.begin(), values.end()};
}

class ArchiveOfMaps final : public controller::Archive {
 public:
  ArchiveOfMaps(World& world, const Records& records, const std::vector<StoredConfig>& configs,
                const std::vector<store::Receipt>& receipts)
      : world_(&world), records_(&records), configs_(&configs), receipts_(&receipts) {}

  Result<std::vector<wire::SharedPack>> load_live_jobs(Instant ended_after) override {
    std::set<JobId> live;
    for (const auto& [id, job] : records_->jobs) {
      if (!job.finished() || job.ended > ended_after) live.insert({id, job.family()});
    }
    wire::JobPacker packer;
    std::vector<wire::SharedPack> jobs;
    jobs.reserve(live.size());
    for (const JobId id : live) {
      jobs.push_back(packer.pack(records_->jobs.at(id)));
    }
    return jobs;
  }

  Result<std::vector<Job>> load_latest_finished(std::uint32_t count) override {
    std::vector<Job> jobs = those([&](const Job& job) { return count != 0 && job.finished(); });
    std::ranges::stable_sort(jobs, {}, &Job::ended);
    jobs.erase(jobs.begin(), jobs.end() - std::min<std::ptrdiff_t>(count, std::ssize(jobs)));
    return jobs;
  }

  Result<std::vector<Job>> find_jobs(JobId id, Scope scope) override {
    world_->reach("job recalled from the history");
    return those([&](const Job& job) { return job.id == id || (scope == Scope::family && job.family() == id); });
  }

  Result<std::vector<JobId>> oldest_jobs(Instant /*ended_before*/, std::uint32_t /*limit*/) override {
    return fail(Errc::unsupported, "the checkers need the whole history");
  }

  Result<StoredConfig> config(std::uint64_t version) override {
    if (version > configs_->size()) return fail(Errc::invalid_input, "there is no such version");
    return configs_->at(version - 1);
  }

  Result<std::optional<store::Receipt>> receipt(std::int64_t sequence) override {
    const auto found = std::ranges::find(*receipts_, sequence, &store::Receipt::sequence);
    return found == receipts_->end() ? std::nullopt : std::optional(*found);
  }

 private:
  std::vector<Job> those(const std::function<bool(const Job&)>& is_wanted) const {
    std::vector<Job> jobs;
    std::ranges::copy_if(std::views::values(records_->jobs), std::back_inserter(jobs), is_wanted);
    return jobs;
  }

  World* world_;
  const Records* records_;
  const std::vector<StoredConfig>* configs_;
  const std::vector<store::Receipt>* receipts_;
};

}  // namespace

template <class Record>
Record Store::as_stored(const Record& record) {
  const std::string bytes = wire::encode(record);
  world_->absorb(bytes);
  return wire::decode<Record>(bytes).value();
}

Store::Store(World& world, Evidence& evidence, const ConfigText& config, const Accounts& accounts)
    : world_(&world), evidence_(&evidence), records_(&evidence.records) {
  write_cluster({.configs = {{{.number = 1}, config}}});
  records_->accounts = accounts;
}

bool Store::commit(const store::Writes& writes, std::uint64_t epoch) {
  if (epoch != epoch_) return false;
  evidence_->news = {.first_settings = configs_.size() - 1};
  write_jobs(writes);
  write_cluster(writes);
  write_accounting(writes);
  write_engines_own(writes);
  on_commit();
  return true;
}

void Store::write_jobs(const store::Writes& writes) {
  for (const Job& job : writes.past_attempts) {
    records_->past_attempts[job.run()] = as_stored(job);
  }
  for (const wire::SharedPack& packed : writes.jobs) {
    Job job = as_stored(viewer_.view(*packed));
    Job& record = records_->jobs[job.id];
    witness(*world_, record, job, evidence_->news);
    if (job.started) {
      Seconds& least = evidence_->least_time_limits.try_emplace(job.run(), kUnlimited).first->second;
      least = std::min(least, job.time_limit);
    }
    record = std::move(job);
  }
  for (const Step& step : writes.steps) {
    witness(*world_, step);
    records_->steps[step.run] = as_stored(step);
  }
}

void Store::write_cluster(const store::Writes& writes) {
  for (const std::string& name : writes.forgotten_nodes) {
    world_->reach("transient node forgotten");
    // If it was set down in this commit, its status has gone with it.
    evidence_->nodes_once_down.insert(name);
    records_->nodes.erase(name);
  }
  for (const NodeStatus& node : writes.nodes) {
    witness(*world_, *records_, node);
    if (node.down) evidence_->nodes_once_down.insert(node.name);
    records_->nodes[node.name] = as_stored(node);
  }
  for (const auto& [revision, text] : writes.configs) {
    world_->trace("store: configuration {}:\n{}", revision.number, text.main);
    configs_.push_back({revision, as_stored(text)});
    Settings settings = config::parse(text).value();
    if (!records_->settings.empty()) witness(*world_, records_->settings.back(), settings);
    records_->settings.push_back(std::move(settings));
  }
  if (writes.reservations) {
    reservations_.clear();
    for (const Reservation& reservation : *writes.reservations) {
      reservations_.push_back(as_stored(reservation));
    }
  }
  last_reservation_ = writes.last_reservation.value_or(last_reservation_);
}

void Store::write_accounting(const store::Writes& writes) {
  if (writes.accounts) records_->accounts = as_stored(*writes.accounts);
  for (const UsageRecord& usage : writes.usage) {
    records_->usage[{usage.association, usage.qos}] = as_stored(usage);
  }
  for (const PointsUse& use : writes.points) {
    records_->points[{use.account, use.user}] = use.used;
  }
}

void Store::write_engines_own(const store::Writes& writes) {
  payloads_.insert(writes.payloads.begin(), writes.payloads.end());
  if (const auto& kept = writes.payloads_to_keep) {
    std::erase_if(payloads_, [&](const auto& entry) { return !kept->contains(entry.first); });
  }
  receipts_.insert(receipts_.end(), writes.receipts.begin(), writes.receipts.end());
  std::erase_if(receipts_, [&](const auto& receipt) { return receipt.sequence <= writes.drop_receipts_through; });
  for (const std::string& key : writes.forgotten_members) {
    members_.erase(key);
  }
  for (const Member& member : writes.members) {
    members_[member.key] = as_stored(member);
  }
}

store::Foundation Store::foundation() const {
  store::Foundation found{
      .config = configs_.back(),
      .members = values_of(members_),
      .authority = store::Authority{.key = "the cluster's key"},
      .nodes = values_of(records_->nodes),
      .receipts = receipts_,
      .last_job = records_->jobs.empty() ? JobId{} : records_->jobs.rbegin()->first,
      .accounts = records_->accounts,
      .reservations = reservations_,
      .last_reservation = last_reservation_,
      .usage = values_of(records_->usage),
  };
  for (const StoredConfig& config : configs_) {
    found.revisions.push_back(config.revision);
  }
  for (const auto& [key, content] : payloads_) {
    found.payloads.insert(key);
  }
  for (const auto& [run, step] : records_->steps) {
    if (!step.finished()) found.live_steps.push_back(step);
  }
  for (const auto& [member, used] : records_->points) {
    found.points.push_back({member.first, member.second, used});
  }
  return found;
}

std::unique_ptr<controller::Archive> Store::archive() const {
  return std::make_unique<ArchiveOfMaps>(*world_, *records_, configs_, receipts_);
}

std::string Store::payload(Key key) const {
  const auto found = payloads_.find(key);
  return found == payloads_.end() ? "" : found->second;
}

}  // namespace slipway::simulation
