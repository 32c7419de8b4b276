// The reports on how much was used: of the cluster, of its reservations, and by whom.
#include <fmt/core.h>
#include <pwd.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "cli/slurm/display/times.hpp"
#include "cli/slurm/report/reports.hpp"

namespace slipway::cli::slurm::report {
namespace {

std::string proper_name(const Line& line) {
  const passwd* const entry = ::getpwnam(line.user.c_str());
  return entry && entry->pw_gecos ? std::string(split(entry->pw_gecos, ',').front()) : "";
}

Seconds length_of(Period period) {
  return Seconds{unix_seconds(period.until) - unix_seconds(period.from)};
}

constexpr Field kCluster{"Clusters", "Cluster", 9, [](auto& l) { return l.cluster; }};
constexpr Field kTresName{"TresName", "TRES Name", 14, [](auto& l) { return l.tres; }};
constexpr Field kTresCount{"TresCount", "TRES Count", 10, [](auto& l) { return std::to_string(l.count); }};

constexpr auto kClusterFields = std::to_array<Field>({
    kCluster,
    kTresName,
    kTresCount,
    {"Allocated", "Allocated", 8, nullptr, &Line::used},
    {"Down", "Down", 8, nullptr, &Line::down},
    {"Idle", "Idle", 8, nullptr, &Line::idle},
    {"OverCommitted", "Over Comm", 8, nullptr, &Line::overcommitted},
    {"Planned", "Planned", 8, nullptr, &Line::planned},
    {"PlannedDown", "PLND Down", 8, nullptr, &Line::planned_down},
    {"Reported", "Reported", 8, nullptr, &Line::reported},
    {"Reserved", "Planned", 8, nullptr, &Line::planned},
});

constexpr auto kUserFields = std::to_array<Field>({
    kCluster,
    kTresName,
    kTresCount,
    {"Accounts", "Account", 15, [](auto& l) { return l.account; }},
    {"Energy", "Energy", 8, nullptr, &Line::energy},
    {"Login", "Login", 9, [](auto& l) { return l.user; }},
    {"Proper", "Proper Name", 15, proper_name},
    {"Used", "Used", 8, nullptr, &Line::used},
    {"Wckey", "WCKey", 15, [](auto& l) { return l.wckey; }},
});

constexpr auto kReservationFields = std::to_array<Field>({
    kCluster,
    kTresName,
    {"TresCount", "TRES count", 10, kTresCount.text},
    {"TresTime", "TRES Time", 9, [](auto& l) { return format_duration(length_of(l.reservation->period) * l.count); }},
    {"Allocated", "Allocated", 20, nullptr, &Line::used},
    {"End", "End", 19, [](auto& l) { return time_text(l.reservation->period.until); }},
    {"Idle", "Idle", 20, nullptr, &Line::idle},
    {"Name", "Name", 9, [](auto& l) { return l.reservation->name; }},
    {"Nodes", "Nodes", 15, [](auto& l) { return fold_hosts(l.reservation->nodes); }},
    {"ReservationId", "Id", 8, [](auto& l) { return std::to_string(l.reservation->id); }},
    {"Start", "Start", 19, [](auto& l) { return time_text(l.reservation->period.from); }},
    {"TotalTime", "TotalTime", 9, [](auto& l) { return format_duration(length_of(l.reservation->period)); }},
});

std::string unit_line(const Task& task, bool of_cpus) {
  const TimeFormat& time = task.style.time;
  const std::string_view kind = of_cpus ? "CPU " : "TRES ";
  return fmt::format("Usage reported in {}{}", time.unit.empty() ? "" : kind, time.title());
}

ClusterUse total_of(const Task& task, const std::string& tres) {
  const auto found = std::ranges::find(task.summary.totals, tres, &ClusterUse::tres);
  return found == task.summary.totals.end() ? ClusterUse{} : *found;
}

Line utilization_line(const Task& task, const std::string& tres) {
  const ClusterUse use = total_of(task, tres);
  const auto part = [&](double seconds) { return Amount{seconds, use.reported}; };
  const double taken = use.allocated + use.down + use.planned_down + use.planned;
  return {.cluster = task.summary.cluster,
          .tres = tres,
          .count = use.count,
          .used = part(use.allocated),
          .down = part(use.down),
          .planned_down = part(use.planned_down),
          .idle = part(std::max(use.reported - taken, 0.0)),
          .planned = part(use.planned),
          .overcommitted = part(use.overcommitted),
          .reported = {use.reported, static_cast<double>(use.count * length_of(task.period).count())}};
}

// A user, or the total of an account or key.
struct Consumer {
  std::string account;
  std::string wckey;
  std::string user;

  auto operator<=>(const Consumer&) const = default;
};

using Consumption = std::pair<Consumer, TresAmounts>;

void add(TresAmounts& total, const UsageRow& row) {
  for (const TresCount& tres : row.charge.tres) {
    amount_entry(total, tres.name) += tres_seconds(row, tres.name);
  }
}

// `consumers_of` lists those to whom a charge counts.
std::map<Consumer, TresAmounts> add_up(const Task& task, const auto& consumers_of) {
  std::map<Consumer, TresAmounts> totals;
  for (const UsageRow& row : task.summary.rows) {
    if (!task.conditions.admits(row.charge)) continue;
    for (const Consumer& consumer : consumers_of(row.charge)) {
      add(totals[consumer], row);
    }
  }
  return totals;
}

std::vector<Consumption> ranked(const std::map<Consumer, TresAmounts>& totals, std::string_view tres) {
  std::vector<Consumption> list(totals.begin(), totals.end());
  std::ranges::stable_sort(list, std::greater{}, [&](auto& entry) { return amount_of(entry.second, tres); });
  return list;
}

std::map<Consumer, TresAmounts> use_by_user_and_account(const Task& task, bool merge_accounts) {
  std::map<std::string, std::vector<std::string>> accounts_of;
  for (const UsageRow& row : task.summary.rows) {
    std::vector<std::string>& accounts = accounts_of[row.charge.user];
    const std::string& account = row.charge.account;
    if (task.conditions.admits_account(account) && !contains(accounts, account)) {
      accounts.insert(std::ranges::lower_bound(accounts, account), account);
    }
  }
  return add_up(task, [&](const Charge& charge) -> std::vector<Consumer> {
    if (!task.conditions.admits_account(charge.account)) return {};
    return {{.account = merge_accounts ? join(accounts_of[charge.user], ", ") : charge.account, .user = charge.user}};
  });
}

// `names` are the fields that tell the consumers apart.
Report consumption_report(Task& task, std::string_view title, const std::vector<Consumption>& list,
                          std::string_view names, bool with_energy = true) {
  std::vector<Line> lines;
  for (const auto& [consumer, seconds] : list) {
    for (const std::string& tres : task.shown_tres()) {
      lines.push_back({.cluster = task.summary.cluster,
                       .account = consumer.account,
                       .user = consumer.user,
                       .wckey = consumer.wckey,
                       .tres = tres,
                       .used = {amount_of(seconds, tres), total_of(task, tres).reported}});
    }
  }
  const std::string_view plain = with_energy ? "Used,Energy" : "Used";
  const std::string usual = fmt::format("Cluster,{},{}", names, task.tres.empty() ? plain : "TresName,Used");
  return {{task.headline(title), unit_line(task, task.tres.empty())}, task.sheet_of(lines, kUserFields, usual)};
}

// Lists accounts from the top down, each followed by its users and then by the accounts beneath it.
class TreeWalk {
 public:
  explicit TreeWalk(const Task& task) : conditions_(task.conditions) {
    totals_ = add_up(task, [&](const Charge& charge) {
      std::vector<Consumer> consumers{{.account = charge.account, .user = charge.user}};
      for (std::string account = charge.account; !account.empty(); account = parent_of(task.summary, account)) {
        consumers.push_back({.account = account});
      }
      return consumers;
    });
    for (const AccountPlace& place : task.summary.accounts) {
      children_[place.parent].push_back(&place);
    }
    visit_children("", false, 0);
  }

  const std::vector<Consumption>& list() const { return list_; }

 private:
  void visit_children(const std::string& parent, bool chosen, std::size_t depth) {
    for (const AccountPlace* const child : children_[parent]) {
      visit(*child, chosen || conditions_.admits_account(child->name), depth);
    }
  }

  void visit(const AccountPlace& place, bool chosen, std::size_t depth) {
    const bool with_total = chosen && place.seen_whole && conditions_.users.empty();
    const std::size_t inner_depth = with_total ? depth + 1 : depth;
    for (auto entry = totals_.lower_bound({.account = place.name});
         chosen && entry != totals_.end() && entry->first.account == place.name; ++entry) {
      const bool is_total = entry->first.user.empty();
      if (is_total && !with_total) continue;
      Consumer& shown = list_.emplace_back(*entry).first;
      if (conditions_.tree) shown.account.insert(0, is_total ? depth : inner_depth, ' ');
    }
    visit_children(place.name, chosen, inner_depth);
  }

  const Conditions& conditions_;
  std::map<Consumer, TresAmounts> totals_;
  std::map<std::string, std::vector<const AccountPlace*>> children_;
  std::vector<Consumption> list_;
};

std::map<Consumer, TresAmounts> use_by_wckey(const Task& task, bool with_totals) {
  return add_up(task, [&](const Charge& charge) {
    std::vector<Consumer> consumers;
    if (charge.wckey.empty() || !task.conditions.admits_account(charge.account)) return consumers;
    consumers.push_back({.wckey = charge.wckey, .user = charge.user});
    if (with_totals) consumers.push_back({.wckey = charge.wckey});
    return consumers;
  });
}

bool is_chosen(const Reservation& reservation, const Conditions& conditions) {
  const auto is_reserved = [&](const std::string& node) { return contains(reservation.nodes, node); };
  return (conditions.names.empty() || contains(conditions.names, reservation.name)) &&
         (conditions.nodes.empty() || std::ranges::any_of(conditions.nodes, is_reserved));
}

}  // namespace

Result<Report> cluster_utilization(Task& task) {
  std::vector<Line> lines;
  for (const std::string& tres : task.shown_tres()) {
    if (!task.summary.totals.empty() && tres != kNodeTres) lines.push_back(utilization_line(task, tres));
  }
  const std::string usual =
      fmt::format("Cluster,{}Allocated,Down,PlannedDown,Idle,Planned,Reported", task.tres.empty() ? "" : "TresName,");
  return Report{{task.headline("Cluster Utilization", false), unit_line(task, task.tres.empty())},
                task.sheet_of(lines, kClusterFields, usual)};
}

Result<Report> reservation_utilization(Task& task) {
  std::vector<Line> lines;
  for (const auto& [reservation, reserved, used_seconds] : task.summary.reservations) {
    if (!is_chosen(reservation, task.conditions)) continue;
    for (const auto& [tres, count] : reserved) {
      const bool is_usual = tres == kCpuTres || tres.starts_with(kLicensePrefix);
      if (count == 0 || !(task.tres.empty() ? is_usual : contains(task.tres, tres))) continue;
      const auto whole = static_cast<double>(count * length_of(reservation.period).count());
      const double used = amount_of(used_seconds, tres);
      lines.push_back({.cluster = task.summary.cluster,
                       .tres = tres,
                       .count = count,
                       .used = {used, whole},
                       .idle = {std::max(whole - used, 0.0), whole},
                       .reservation = &reservation});
    }
  }
  return Report{{task.headline("Reservation Utilization", false), unit_line(task, false)},
                task.sheet_of(lines, kReservationFields, "Cluster,Name,Start,End,TresName,Allocated,Idle")};
}

Result<Report> accounts_by_user(Task& task) {
  return consumption_report(task, "Cluster/Account/User Utilization", TreeWalk(task).list(),
                            task.conditions.tree ? "Account%-20,Login,Proper" : "Account,Login,Proper");
}

Result<Report> users_by_account(Task& task) {
  return consumption_report(task, "Cluster/User/Account Utilization",
                            ranked(use_by_user_and_account(task, false), kCpuTres), "Login,Proper,Account");
}

Result<Report> wckeys_by_user(Task& task) {
  const auto sees_all = std::ranges::all_of(task.summary.accounts, &AccountPlace::seen_whole);
  const auto totals = use_by_wckey(task, sees_all && task.conditions.users.empty());
  return consumption_report(task, "Cluster/WCKey/User Utilization", {totals.begin(), totals.end()},
                            "Wckey,Login,Proper", false);
}

Result<Report> users_by_wckey(Task& task) {
  return consumption_report(task, "Cluster/User/WCKey Utilization", ranked(use_by_wckey(task, false), kCpuTres),
                            "Login,Proper,Wckey", false);
}

Result<Report> top_users(Task& task) {
  const Conditions& conditions = task.conditions;
  auto list = ranked(use_by_user_and_account(task, conditions.merge_accounts), task.shown_tres().front());
  list.resize(std::min<std::size_t>(list.size(), conditions.top_count));
  return consumption_report(task, fmt::format("Top {} Users", conditions.top_count), list, "Login,Proper,Account");
}

}  // namespace slipway::cli::slurm::report
