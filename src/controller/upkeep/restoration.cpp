#include "controller/upkeep/restoration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/config.hpp"
#include "controller/home.hpp"
#include "controller/upkeep/restored_jobs.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/users.hpp"

namespace slipway::controller {
namespace {

// The margin for ids that nothing remembers. It grows with the backup's age, so that a second restore also clears the
// ids that were given out after the first.
constexpr std::uint64_t kJobMargin = 1'000'000;
constexpr Duration kTimeForEachJob = std::chrono::milliseconds{100};
constexpr std::uint64_t kJobsForEachOtherId = 1000;

// So that `slipway events -f` is not left waiting for a number that was lost.
constexpr std::uint64_t kEventMargin = 100'000;

constexpr std::size_t kMostJobsNamed = 20;

std::string some_jobs(std::span<const std::string> jobs) {
  if (jobs.size() <= kMostJobsNamed) return join(jobs, ",");
  return fmt::format("{} and {} more", join(jobs.first(kMostJobsNamed), ","), jobs.size() - kMostJobsNamed);
}

// The store that is being replaced, if it is sound.
struct OldStore {
  store::Store store;
  store::Foundation foundation;
};

std::optional<OldStore> open_old_store(const std::string& path) {
  if (!os::exists(path) || !store::check_nothing_lost(path) || !store::check_file(path)) return std::nullopt;
  auto old = store::Store::open(store::Location::file(path));
  if (!old || !old->load_live_jobs(Instant::max())) return std::nullopt;
  auto foundation = old->load_foundation();
  if (!foundation || !foundation->config) return std::nullopt;
  return OldStore{*std::move(old), *std::move(foundation)};
}

class Restorer {
 public:
  Restorer(const RestoreOptions& options, RestoreFiles files, store::BackupLabel label, store::Foundation backup)
      : options_(&options), files_(std::move(files)), label_(std::move(label)), backup_(std::move(backup)) {}

  Result<Restoration> prepare(store::Store& restored) {
    TRY(check_same_cluster());
    TRY(choose_marks());
    if (later_) TRY(store::carry_over(files_.copy, files_.old_store));
    TRY(restore_jobs(restored));
    restore_configuration();
    restore_trust();
    choose_agents();

    writes_.last_reservation = done_.marks.reservation;
    writes_.events.push_back({.at = os::now(),
                              .actor = os::user_name(os::current_uid()),
                              .host = os::host_name(),
                              .kind = "store.restore",
                              .subject = files_.backup,
                              .text = join(done_.notes, " ")});
    TRY(restored.commit(writes_));
    TRY(store::skip_job_ids(files_.copy, JobId{done_.marks.job}));
    if (!later_) TRY(store::skip_event_numbers(files_.copy, kEventMargin));
    return std::move(done_);
  }

 private:
  Result<> check_same_cluster() const {
    const os::ClusterDir& dir = options_->dir;
    if (!belongs_to_another(dir, *backup_.authority)) return {};
    return fail(Errc::invalid_input, fmt::format("{} belongs to another cluster than the backup", dir.root),
                "restore into a new folder, or end that cluster with 'slipway down' and move its folder away");
  }

  // A folder that the backup did not come from may hold an earlier state of the cluster, so it proves nothing.
  Result<> choose_marks() {
    const os::ClusterDir& dir = options_->dir;
    const bool is_its_own_folder = label_.host == os::host_name() && label_.folder == dir.root;
    const auto kept = Marks::load(dir);
    Marks& marks = done_.marks = kept.value_or(Marks());
    marks.cover(backup_);
    auto old = open_old_store(files_.old_store);
    if (old && files_.old_store_is_shared && old->foundation.authority->key != backup_.authority->key) {
      return fail(Errc::invalid_input, "the database holds another cluster than the backup",
                  "restore into an empty one");
    }
    if (old) marks.cover(old->foundation);
    const JobId last_known =
        std::max(backup_.last_job, old ? old->foundation.last_job : JobId{kept.value_or(Marks()).job});
    if (is_its_own_folder || files_.old_store_is_shared) later_ = std::move(old);
    remembers_ = later_ || (is_its_own_folder && kept && !files_.old_store_is_shared);

    const Duration age = std::max(os::now() - label_.taken, Duration{0});
    const std::uint64_t margin = remembers_ ? 0 : kJobMargin + age / kTimeForEachJob;
    marks.reservation += margin / kJobsForEachOtherId;
    marks.config += margin / kJobsForEachOtherId;
    if (options_->next_job) return use_next_job(*options_->next_job, last_known);
    marks.job += margin;
    done_.notes.push_back(fmt::format("Job ids go on from {}{}.", marks.job + 1,
                                      remembers_ ? "" : ", with a margin, since nothing here records the last one"));
    return {};
  }

  Result<> use_next_job(JobId id, JobId last_known) {
    if (id <= last_known) {
      return fail(Errc::invalid_input, fmt::format("job ids up to {} may have been given out", last_known),
                  "choose a higher --next-job-id");
    }
    done_.marks.job = std::to_underlying(id) - 1;
    done_.notes.push_back(fmt::format("Job ids go on from {}.", id));
    return {};
  }

  Result<> restore_jobs(store::Store& restored) {
    const auto jobs = secure_jobs(restored, backup_.nodes, later_ ? &later_->store : nullptr, writes_);
    TRY(jobs);
    const auto name = [&](std::string_view what, const std::vector<std::string>& ids) {
      if (!ids.empty()) done_.notes.push_back(fmt::format("{}: {}.", what, some_jobs(ids)));
    };
    name("Held until 'scontrol release', since they may have run after the backup", jobs->held);
    name("Running at the backup, and held if their nodes no longer have them", jobs->in_doubt);
    name("Started after the backup and still running, so they are ended when the controller starts", jobs->forgotten);
    done_.notes.emplace_back(later_ ? "Jobs that were submitted after the backup are forgotten."
                                    : "Jobs that were submitted after the backup are forgotten, and any that were "
                                      "started after it are ended when the controller starts.");
    return {};
  }

  // A version's number must mean one text for ever, since nodes and admins' files go by it.
  void restore_configuration() {
    const std::uint64_t version = backup_.config->revision.number;
    if (done_.marks.config == version) return;
    const std::string reason = fmt::format("version {} was restored from {}", version, files_.backup);
    writes_.configs.push_back(
        {{++done_.marks.config, os::now(), os::user_name(os::current_uid()), reason}, backup_.config->text});
    done_.notes.push_back(
        fmt::format("The backup's configuration, version {}, is live as version {}; {}.", version, done_.marks.config,
                    later_ ? "'slipway config history' has the later ones" : "any later ones are lost"));
  }

  void restore_trust() {
    if (later_) return;
    for (const store::TokenGrant& token : backup_.tokens) {
      writes_.revoked_tokens.push_back(token.digest);
    }
    for (const AccessToken& token : backup_.access_tokens) {
      writes_.dropped_access_tokens.push_back(token.id);
    }
    for (const auto& [key, revoked] : done_.marks.revoked) {
      const auto known = std::ranges::find(backup_.members, key, &Member::key);
      writes_.members.emplace_back(known != backup_.members.end() ? *known : revoked).revoked = revoked.revoked;
    }
    done_.notes.emplace_back("All join tokens are void, since any may have been revoked after the backup.");
    if (remembers_) return;
    done_.notes.emplace_back("Any host that was revoked after the backup is trusted again: check 'slipway hosts'.");
  }

  // On another machine, a real node's agent would pass that machine off as the node.
  void choose_agents() {
    for (const NodeStatus& node : backup_.nodes) {
      const bool can_run_here = label_.host == os::host_name() || (node.facts && node.facts->emulated);
      if (can_run_here && contains(label_.agents, node.name)) done_.agents.push_back(node.name);
    }
  }

  const RestoreOptions* options_;
  RestoreFiles files_;
  store::BackupLabel label_;
  store::Foundation backup_;
  std::optional<OldStore> later_;
  bool remembers_ = false;  // The folder knows which ids have been given out, and which hosts revoked.
  store::Writes writes_;
  Restoration done_;
};

}  // namespace

Result<Restoration> prepare_restoration(const RestoreOptions& options, const RestoreFiles& files,
                                        const store::BackupLabel& label) {
  auto restored = store::Store::open(store::Location::file(files.copy));
  TRY(restored);
  auto backup = restored->load_foundation();
  TRY(backup);
  if (!backup->config || !backup->authority) return fail(Errc::invalid_input, files.backup + " holds no cluster");
  TRY(config::parse(backup->config->text));
  return Restorer(options, files, label, *std::move(backup)).prepare(*restored);
}

}  // namespace slipway::controller
