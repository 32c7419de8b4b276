#include "controller/queries/historian.hpp"

#include <algorithm>
#include <set>

#include "config/passwords.hpp"
#include "controller/queries/reader.hpp"
#include "controller/queries/usage_tally.hpp"
#include "model/access.hpp"
#include "model/discretion.hpp"
#include "os/host.hpp"

namespace slipway::controller {
namespace {

constexpr std::size_t kMaxWaitingSearches = 10'000;

Result<JobList> look_up(store::Store& store, const Viewpoint& viewpoint, const ListHistory& query) {
  auto page = store.history(query);
  TRY(page);
  std::erase_if(page->jobs,
                [&](const Job& job) { return !may_see(viewpoint.caller, job, viewpoint.settings->privacy); });
  std::erase_if(page->steps, [&](const Step& step) {
    return !std::ranges::binary_search(page->jobs, step.run.whole(), {}, &Job::run);
  });
  for (Step& step : page->steps) {
    withhold_from(viewpoint.caller, *std::ranges::lower_bound(page->jobs, step.run.whole(), {}, &Job::run), step);
  }
  for (Job& job : page->jobs) {
    withhold_from(viewpoint.caller, job);
  }
  page->now = os::now();
  page->cluster = viewpoint.settings->cluster_name;
  return page;
}

// An account that is not in the tree, or is there no longer, stands beneath the root.
std::string parent_of(const Accounts& accounts, const std::string& account) {
  if (account == kRootAccount) return {};
  const Association* const own = accounts.find_association({.account = account});
  return own ? own->parent : std::string(kRootAccount);
}

std::vector<AccountPlace> places_of(const std::vector<UsageRow>& rows, const Viewpoint& viewpoint) {
  std::vector<AccountPlace> places;
  std::set<std::string> placed;
  for (const UsageRow& row : rows) {
    for (std::string name = row.charge.account; !name.empty() && placed.insert(name).second;
         name = places.back().parent) {
      const bool seen_whole = !viewpoint.settings->privacy.usage || viewpoint.caller.oversees(name);
      places.push_back({name, parent_of(*viewpoint.accounts, name), seen_whole});
    }
  }
  std::ranges::sort(places, {}, &AccountPlace::name);
  return places;
}

Result<UsageSummary> look_up(store::Store& store, const Viewpoint& viewpoint, const SummarizeUsage& query) {
  const Settings& settings = *viewpoint.settings;
  auto summary = tally_usage(store, query.period, settings.licenses, os::now());
  TRY(summary);
  if (settings.privacy.usage) {
    std::erase_if(summary->rows,
                  [&](const UsageRow& row) { return !is_party(viewpoint.caller, row.charge.uid, row.charge.account); });
  }
  if (settings.privacy.reservations && !viewpoint.caller.is_operator()) summary->reservations.clear();
  summary->cluster = settings.cluster_name;
  summary->accounts = places_of(summary->rows, viewpoint);
  return summary;
}

Result<StoredConfig> look_up(store::Store& store, const Viewpoint& viewpoint, const FetchConfig& query) {
  auto stored = store.config(query.version);
  if (!stored || viewpoint.caller.admin) return stored;
  stored->text.main = config::without_passwords(stored->text.main);
  stored->text.job_submit.clear();
  return stored;
}

Result<ConfigHistory> look_up(store::Store& store, const Viewpoint& /*viewpoint*/, const ListConfigs& /*query*/) {
  auto revisions = store.config_revisions();
  TRY(revisions);
  return ConfigHistory{*std::move(revisions)};
}

Result<Events> look_up(store::Store& store, const Viewpoint& viewpoint, const ListEvents& query) {
  if (!viewpoint.caller.is_operator()) return fail(Errc::admin_only, "only an operator may read the audit trail");
  auto events = store.events(query);
  TRY(events);
  return Events{*std::move(events)};
}

Result<StoreReport> look_up(store::Store& store, const Viewpoint& viewpoint, const ExamineStore& /*query*/) {
  if (!viewpoint.caller.is_operator()) return fail(Errc::admin_only, "only an operator may examine the store");
  return store.examine();
}

}  // namespace

bool Historian::knows(const Query& query) {
  return std::visit([]<class Asked>(const Asked& /*asked*/) { return AskedOfHistory<Asked>; }, query);
}

bool Historian::is_survey(const Query& query) {
  if (const auto* const search = std::get_if<ListHistory>(&query)) {
    return search->filter.jobs.empty() && search->filter.names.empty();
  }
  return std::holds_alternative<SummarizeUsage>(query) || std::holds_alternative<ExamineStore>(query);
}

void Historian::ask(Viewpoint viewpoint, Query query, Answered answered) {
  if (worker_.backlog() >= kMaxWaitingSearches) {
    answered(Error{Errc::unreachable, "the controller has too many queries waiting"});
    return;
  }
  worker_.post(
      [this, viewpoint = std::move(viewpoint), query = std::move(query), answered = std::move(answered)]() mutable {
        const auto reply_to = [&]<class Asked>(const Asked& asked) {
          if constexpr (AskedOfHistory<Asked>) answered(to_reply(look_up(store_, viewpoint, asked)));
        };
        std::visit(reply_to, query);
      });
}

}  // namespace slipway::controller
