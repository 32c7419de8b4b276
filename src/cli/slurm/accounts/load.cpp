#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "cli/slurm/accounts/matching.hpp"
#include "cli/slurm/accounts/plan.hpp"
#include "cli/slurm/accounts/qos_table.hpp"
#include "cli/slurm/accounts/settings.hpp"
#include "cli/slurm/accounts/statements.hpp"

namespace slipway::cli::slurm::accounts {
namespace {

Failure no_cluster_yet() {
  return refusal(" You need to specify a cluster name first with 'Cluster - $NAME' in your file");
}

bool names_cluster(const Statement& statement) {
  return statement.title == "cluster" || statement.title == "machine";
}

// Reads statements into the accounts. They are held by key meanwhile, since a file may add thousands in any order.
class Loader {
 public:
  Loader(const AccountsView& view, const Accounts& start) : view_{.cluster = view.cluster, .tres = view.tres} {
    view_.accounts.qos = view.accounts.qos;
    index(start.accounts, accounts_);
    index(start.users, users_);
    index(start.associations, associations_);
  }

  Result<Plan> load(const std::vector<Statement>& statements) {
    // A QOS may preempt one that comes later.
    for (const Statement& statement : statements) {
      const std::string name = to_lower(statement.name);
      if (statement.title != "qos" || view_.accounts.find_qos(name)) continue;
      put(view_.accounts.qos, {.name = name, .description = name});
    }
    for (const Statement& statement : statements) {
      line_ = statement.line;
      if (const auto read = read_statement(statement); !read) return at_line(line_, read.error());
    }
    TRY(finish_users());
    plan_.after = {.accounts = values_of(accounts_),
                   .users = values_of(users_),
                   .associations = values_of(associations_),
                   .qos = view_.accounts.qos};
    return std::move(plan_);
  }

 private:
  struct Coordination {
    std::size_t line = 0;
    std::string user;
    std::string account;
  };

  static void index(const auto& records, auto& by_key) {
    for (const auto& record : records) {
      by_key.emplace_hint(by_key.end(), key_of(record), record);
    }
  }

  template <class Key, class Record>
  static std::vector<Record> values_of(std::map<Key, Record>& by_key) {
    std::vector<Record> records;
    records.reserve(by_key.size());
    for (auto& [key, record] : by_key) {
      records.push_back(std::move(record));
    }
    return records;
  }

  // A site's file should load although it has a setting that Slipway lacks.
  Result<> apply(auto& record, const Word& word) {
    auto result = set(record, word, view_);
    if (result || result.error().code != Errc::unsupported) return result;
    const std::string_view problem = result.error().problem;
    leave_out(line_, problem.substr(problem.rfind(": ") + 2));
    return {};
  }

  void leave_out(std::size_t line, std::string_view why) {
    plan_.warnings += fmt::format("sacctmgr: warning: line {}: {}; left out\n", line, why);
  }

  Result<> apply_all(auto& record, const std::vector<Word>& words) {
    for (const Word& word : words) {
      TRY(apply(record, word));
    }
    return {};
  }

  Result<> read_statement(const Statement& statement) {
    const std::string name = to_lower(statement.name);
    if (statement.title == "qos") return read_qos(name, statement.settings);
    if (names_cluster(statement)) return read_cluster(name, statement.settings);
    if (!has_cluster_) return no_cluster_yet();
    if (statement.title == "parent") return read_parent(name, statement.settings);
    if (statement.title == "account" || statement.title == "project") return read_account(name, statement.settings);
    if (statement.title == "user") return read_user(join(users_in(statement.name), ","), statement.settings);
    return refusal(fmt::format(" Unknown title '{}'", statement.title), "use Cluster, Parent, Account, User or QOS");
  }

  Result<> read_qos(const std::string& name, const std::vector<Word>& words) {
    Qos qos = *view_.accounts.find_qos(name);
    TRY(apply_all(qos, words));
    put(view_.accounts.qos, std::move(qos));
    return {};
  }

  Result<> read_cluster(const std::string& name, const std::vector<Word>& words) {
    if (std::exchange(has_cluster_, true)) return refusal(" You can only add one cluster at a time.");
    if (!is_this_cluster(view_, name)) {
      plan_.warnings += fmt::format("sacctmgr: the tree of the cluster {} is loaded into {}\n", name, view_.cluster);
    }
    return apply_all(association_at({.account = std::string(kRootAccount)}), words);
  }

  Result<> read_parent(const std::string& name, const std::vector<Word>& words) {
    if (!words.empty()) return unknown_option(words.front());
    parent_ = name;
    if (accounts_.contains(name)) return {};
    return refusal(
        fmt::format(" You need to add this parent ({}) as a child before you can add children to it.", name));
  }

  Result<> read_account(const std::string& name, const std::vector<Word>& words) {
    for (std::string above = parent_; !above.empty(); above = association_at({.account = above}).parent) {
      if (above == name) return refusal(fmt::format(" The account {} cannot be beneath itself.", name));
    }
    Account& account = accounts_.try_emplace(name, new_account(name, parent_)).first->second;
    Association& association = association_at({.account = name});
    association.parent = parent_;
    for (const Word& word : words) {
      TRY(apply_either(account, association, word));
    }
    return {};
  }

  Result<> read_user(const std::string& name, const std::vector<Word>& words) {
    const auto partition = std::ranges::find_if(words, [](const Word& word) { return word.is({"Partition", 2}); });
    User& user = users_.try_emplace(name, User{.name = name}).first->second;
    Association& association = association_at({parent_, name, partition == words.end() ? "" : *partition->value});
    for (const Word& word : words) {
      if (word.is({"Coordinator", 2})) {
        for (const std::string& account : names_in(*word.value)) {
          coordinations_.push_back({line_, name, account});
        }
      } else if (!word.is({"Partition", 2}) && word.value != "(null)") {
        TRY(apply_either(user, association, word));
      }
    }
    if (user.default_account.empty()) user.default_account = parent_;
    last_lines_[name] = line_;
    return {};
  }

  Result<> apply_either(auto& record, Association& association, const Word& word) {
    const auto is_own = set_own(record, word);
    TRY(is_own);
    return *is_own ? Result<>() : apply(association, word);
  }

  Association& association_at(const AssociationKey& key) {
    Association& association = associations_[key];
    association.key = key;
    return association;
  }

  // A user's line may name accounts that come later.
  Result<> finish_users() {
    for (const auto& [line, user, name] : coordinations_) {
      const auto account = accounts_.find(name);
      if (account == accounts_.end()) {
        // Slurm also writes the accounts that a user coordinates on its other clusters.
        leave_out(line, fmt::format("{} coordinates the unknown account {}", user, name));
      } else if (!contains(account->second.coordinators, user)) {
        account->second.coordinators.push_back(user);
      }
    }
    for (const auto& [user, line] : last_lines_) {
      const std::string& account = users_.at(user).default_account;
      const auto first = associations_.lower_bound({.account = account, .user = user});
      if (first != associations_.end() && first->first.account == account && first->first.user == user) continue;
      return at_line(line,
                     refusal(fmt::format(" The user {} is not in their default account {}.", user, account)).error());
    }
    return {};
  }

  AccountsView view_;  // With only the QOS.
  std::map<std::string, Account> accounts_;
  std::map<std::string, User> users_;
  std::map<AssociationKey, Association> associations_;
  std::vector<Coordination> coordinations_;
  std::map<std::string, std::size_t> last_lines_;  // By user.
  std::string parent_{kRootAccount};
  std::size_t line_ = 0;
  bool has_cluster_ = false;
  Plan plan_;
};

std::string summary(const Accounts& before, const Accounts& after) {
  const EditAccounts edit = edit_between(before, after);
  std::string text;
  const auto add = [&](std::string_view what, auto list) {
    const std::size_t removed = (edit.removed.*list).size();
    const std::size_t added = (after.*list).size() + removed - (before.*list).size();
    const std::size_t changed = (edit.put.*list).size() - added;
    if (added + changed + removed == 0) return;
    text += fmt::format(" {}: {} added, {} changed, {} removed\n", what, added, changed, removed);
  };
  add("QOS", &Accounts::qos);
  add("Accounts", &Accounts::accounts);
  add("Users", &Accounts::users);
  add("Associations", &Accounts::associations);
  return text;
}

}  // namespace

Result<Plan> load_tree(const AccountsView& view, std::string_view text, bool clean) {
  const bool is_table = is_qos_table(text);
  if (is_table && clean) return refusal(" A table of QOS names no accounts, so 'clean' would remove them all.");
  const auto statements = is_table ? parse_qos_table(text) : parse_statements(text);
  TRY(statements);
  auto plan = Loader(view, clean ? initial_accounts() : view.accounts).load(*statements);
  TRY(plan);
  if (!is_table && std::ranges::none_of(*statements, names_cluster)) return no_cluster_yet();
  // What is named again keeps its id, and so its past use.
  for (Association& association : plan->after.associations) {
    if (const Association* const old = view.accounts.find_association(association.key)) association.id = old->id;
  }
  plan->text = summary(view.accounts, plan->after);
  if (plan->text.empty()) return nothing_done(" Nothing new added.\n", 0);
  return plan;
}

}  // namespace slipway::cli::slurm::accounts
