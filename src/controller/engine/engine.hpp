#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "controller/batch.hpp"
#include "controller/engine/archive.hpp"
#include "controller/engine/authority.hpp"
#include "controller/engine/receipts.hpp"
#include "controller/engine/statistics.hpp"
#include "core/cluster.hpp"
#include "wire/site.hpp"

namespace slipway::controller {

// Feeds commands and news to the core, and gathers all that follows into the next batch.
class Engine {
 public:
  // `history` is for the rare command that names a job which has left memory.
  static Result<Engine> load(std::unique_ptr<Archive> history, store::Foundation foundation, Authority& authority,
                             std::string address);

  // The caller as the cluster will treat them, given the host that vouches for them.
  Result<Caller> vouched_for(Caller claimed, const net::HostIdentity& host);

  // Works out what a request in Grid Engine's terms comes to. The site's policy and the core see only the outcome.
  Result<> translate(const Caller& caller, Key key, Change& change) const;

  void change(Ticket ticket, const Caller& caller, Key key, Change change);
  bool has_answered(const Caller& caller, Key key) const { return receipts_.has(caller.identity.uid, key); }

  // For SitePolicy. A change to jobs has a question and a ruling for each job that it names.
  wire::SiteBriefing site_briefing() const;
  Result<wire::SiteQuestion> question_about(const Caller& caller, const Change& change, std::size_t position);
  void change_as_ruled(Ticket ticket, const Caller& caller, Key key, const Change& change,
                       std::span<wire::Ruling> rulings);

  // Not for those that an agent answers.
  void inquire(Ticket ticket, const Caller& caller, const Inquiry& inquiry);

  std::optional<core::Outlook> go_on_looking_ahead(const sched::IsTimeUp& is_time_up);

  // Adds the host to the configuration if it is new. A lasting one that has been removed stands by until it is declared
  // again.
  Result<> node_connected(const std::string& name, SessionId session, const wire::Hello& hello);
  void node_disconnected(const std::string& name, std::string_view why);
  Result<> node_leaves(const std::string& name);
  void reboot_failed(const std::string& node, const wire::RebootFailed& failure);
  void run_ended(const std::string& node, wire::EndReport report);
  void node_health(const std::string& node, const NodeHealth& health);

  // Any agent, whether or not it runs jobs, by its fingerprint.
  Result<> enrol(SessionId session, const wire::Enrol& request);
  Result<> admit(const net::HostIdentity& host);
  void agent_connected(const net::HostIdentity& host, SessionId session, const wire::Hello& hello);
  void config_held(const std::string& agent, std::uint64_t version);
  // Tells whether there is anything to commit.
  bool heard_from(const std::string& agent, Instant sent);
  std::optional<SessionId> session_of(const std::string& agent) const;
  // Those that have been revoked since the last call.
  std::vector<SessionId> take_sessions_to_close() { return std::exchange(sessions_to_close_, {}); }
  void agent_disconnected(const std::string& agent, SessionId session);
  void client_gone(const std::string& agent, RunId run);

  const core::Cluster& cluster() const { return cluster_; }
  const Configuration& configuration() const { return configuration_; }
  Statistics& statistics() { return statistics_; }

  // Sent after what has been decided so far is committed.
  void send(SessionId session, const wire::ToAgent& message);

  Batch take_batch();
  std::optional<Instant> next_timer() const;

  // Long work is done in stints, between which commands are served.
  bool has_work_left() const { return cluster_.is_reviewing() || cluster_.is_passing(); }
  void carry_on();
  // Bulk changes go on with each batch, so that none grows large.
  bool has_more_to_commit() const { return !bulk_changes_.empty() || !lost_nodes_.empty(); }

 private:
  struct NodeLink {
    SessionId session{};
    NodeFacts facts;
    NodeHealth health;
  };

  struct AgentLink {
    SessionId session{};
    net::HostIdentity host;
    bool runs_jobs = false;
    std::string version;
    std::uint64_t config_version = 0;
    Duration clock_offset{0};
    bool is_transient = false;
  };

  // A cancellation, hold or release of many jobs. Its retry after a crash does no harm to those already dealt with.
  struct BulkChange {
    std::vector<Ticket> tickets;
    Caller caller;
    Key key;
    Change change;
    std::vector<JobRef> jobs;
    std::size_t done = 0;
    JobsChanged outcome;
  };

  Engine(std::unique_ptr<Archive> history, core::Cluster cluster, Receipts receipts, Authority& authority)
      : history_(std::move(history)),
        cluster_(std::move(cluster)),
        receipts_(std::move(receipts)),
        authority_(&authority) {}

  // Asks for the reply only if the key is new.
  void answer_once(Ticket ticket, const Caller& caller, Key key, const Change& change,
                   const std::function<Reply()>& reply);
  bool take_on_in_bulk(Ticket ticket, const Caller& caller, Key key, Change& change);
  void change_a_few(BulkChange& bulk);
  void go_on_with_bulk_changes();
  Result<Job> job_to_change(const Caller& caller, const JobRef& ref);
  Reply submit_as_ruled(const Caller& caller, wire::Ruling& ruling);
  Reply change_jobs_as_ruled(const Caller& caller, const Change& change, std::span<const wire::Ruling> rulings);

  Result<Submitted> carry_out(const Caller& caller, SubmitJob& request);
  Result<JobsChanged> carry_out(const Caller& caller, const CancelJobs& request);
  Result<JobsChanged> carry_out(const Caller& caller, const SignalJobs& request);
  Result<JobsChanged> carry_out(const Caller& caller, const HoldJobs& request);
  Result<JobsChanged> carry_out(const Caller& caller, const RequeueJobs& request);
  Result<JobsChanged> carry_out(const Caller& caller, UpdateJobs request);
  Result<Booked> carry_out(const Caller& caller, BookNodes request);
  Result<Done> carry_out(const Caller& caller, const CancelBookings& request);
  Result<Done> carry_out(const Caller& caller, const UpdateNodes& request);
  Result<Done> carry_out(const Caller& caller, const UpdatePartition& request);
  Result<JobsChanged> carry_out(const Caller& caller, const SuspendJobs& request);
  Result<Done> carry_out(const Caller& caller, const ReleaseJob& request);
  Result<StepCreated> carry_out(const Caller& caller, const CreateStep& request);
  Result<Done> carry_out(const Caller& caller, const SignalStep& request);
  Result<VisitOpened> carry_out(const Caller& caller, const OpenVisit& request);
  Result<Token> carry_out(const Caller& caller, const IssueToken& request);
  Result<Done> carry_out(const Caller& caller, const EditAccounts& request);
  Result<ReservationChanged> carry_out(const Caller& caller, const ChangeReservation& request);
  Result<Purged> carry_out(const Caller& caller, const PurgeHistory& request);
  Result<ConfigApplied> carry_out(const Caller& caller, const ApplyConfig& request);
  Result<ConfigApplied> carry_out(const Caller& caller, const ReloadConfig& request);
  Result<ConfigApplied> carry_out(const Caller& caller, const EditConfig& request);
  Result<Done> carry_out(const Caller& caller, const RevokeHost& request);
  Result<Done> carry_out(const Caller& caller, const RevokeToken& request);
  Result<AccessTokenIssued> carry_out(const Caller& caller, const IssueAccessToken& request);
  Result<Done> carry_out(const Caller& caller, const RevokeAccessToken& request);

  Result<Hosts> answer(const Caller& caller, const DescribeHosts& inquiry) const;
  Result<Tokens> answer(const Caller& caller, const ListTokens& inquiry) const;
  Result<AccessTokens> answer(const Caller& caller, const ListAccessTokens& inquiry) const;
  Result<Shares> answer(const Caller& caller, const DescribeShares& inquiry);
  Result<Reserves> answer(const Caller& caller, const ListReserves& inquiry);
  Result<Priorities> answer(const Caller& caller, const ListPriorities& inquiry);
  Result<Explanation> answer(const Caller& caller, const ExplainJob& inquiry);
  Result<Diagnostics> answer(const Caller& caller, const Diagnose& inquiry);

  Result<> declare(const std::string& name, const wire::Hello& hello);
  Result<> remove_transient(const std::string& name, std::string_view why);
  void remove_lost_nodes();
  void follow_transient_nodes(const core::Changes& changes);

  std::vector<std::string> group_names_of(const Identity& user);
  Result<> recall(const Dependencies& dependencies, Instant now);
  Result<> reconfigure(const Result<ConfigText>& text, const Caller& author, std::string reason);
  void make_live(StoredConfig config, std::shared_ptr<const Settings> settings, const std::string& host);
  Result<ConfigText> text_of(std::uint64_t version);
  void pass_on(core::Order& order);
  void note(Event event);
  void adopt(Configuration configuration);
  void watch(const std::vector<core::Client>& clients);
  Result<Purged> purge_piece(Seconds age, Instant now);
  void purge_if_due(Instant now);
  void keep_payload(Key key, std::string content);
  Result<> make_room_for_token(Uid owner, AccessKind kind);
  void drop_access_token(const std::string& id);
  void publish_access(Batch& batch) const;

  std::unique_ptr<Archive> history_;
  core::Cluster cluster_;
  Receipts receipts_;
  Authority* authority_;
  std::string address_;
  Configuration configuration_;
  std::shared_ptr<const Accounts> accounts_;  // This and the next are as of the last batch.
  std::vector<Reservation> reservations_;
  std::set<Uid> admins_;
  std::map<Gid, std::string> group_names_;  // Those that have been looked up since the configuration changed.
  std::vector<ConfigRevision> revisions_;
  std::unordered_map<std::string, NodeLink> node_links_;
  std::map<std::string, AgentLink> agent_links_;
  std::vector<std::string> lost_nodes_;  // Transient ones that have timed out.
  std::vector<SessionId> sessions_to_close_;
  std::map<std::string, AccessToken> access_tokens_;  // By id.
  std::set<Key> stored_payloads_;
  std::size_t payloads_after_sweep_ = 0;
  std::deque<BulkChange> bulk_changes_;
  std::optional<Instant> next_purge_;
  Statistics statistics_;
  Batch batch_;
};

}  // namespace slipway::controller
