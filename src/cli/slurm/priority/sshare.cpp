#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/slurm/commands.hpp"
#include "cli/slurm/listing/columns.hpp"
#include "cli/slurm/listing/command.hpp"
#include "cli/slurm/syntax/clusters.hpp"
#include "model/requests/account.hpp"
#include "os/users.hpp"

namespace slipway::cli::slurm {
namespace shares {
namespace {

constexpr Program kSshare{"sshare", "Show the shares of accounts and users, and what they have used of them."};

struct SshareOptions : ListingOptions {
  std::vector<std::string> accounts;
  std::vector<std::string> users;
  bool all_users = false;
  bool only_users = false;
  bool long_form = false;
  bool with_partition = false;
  bool list_fields = false;
  std::string format;
  std::optional<Delimiter> delimiter;
};

Result<> add_accounts(SshareOptions& options, std::string_view list) {
  std::ranges::move(split_list(to_lower(list)), std::back_inserter(options.accounts));
  return {};
}

// Of -a and -u, the later one holds.
Result<> add_users(SshareOptions& options, std::string_view list) {
  options.all_users = false;
  for (const std::string& user : split_list(list)) {
    const auto uid = parse_number<std::uint32_t>(user);
    options.users.push_back(uid ? os::user_name(Uid{*uid}) : user);
  }
  return {};
}

constexpr auto kSshareOptions = std::to_array<Option<SshareOptions>>({
    {{"accounts", 'A', "NAMES", nullptr, "Only these accounts"}, add_accounts},
    {{"users", 'u', "USERS", nullptr, "These users, in place of you"}, add_users},
    {{"all", 'a', nullptr, nullptr, "All users"}, set_flag<&SshareOptions::all_users>},
    {{"Users", 'U', nullptr, nullptr, "Leave the accounts' own lines out"}, set_flag<&SshareOptions::only_users>},
    {{"clusters", 'M', "NAMES", nullptr, "This cluster's name, or all"}, set_text<&SshareOptions::clusters>},
    {{"cluster", 0, "NAMES"}, set_text<&SshareOptions::clusters>},
    {{"long", 'l', nullptr, nullptr, "More about use and limits"}, set_flag<&SshareOptions::long_form>},
    {{"partition", 'm', nullptr, nullptr, "Show each association's partition"},
     set_flag<&SshareOptions::with_partition>},
    {{"format", 'o', "FIELDS", nullptr, "Columns: Account%30,User,FairShare"}, add_columns},
    {{"helpformat", 'e', nullptr, nullptr, "List the fields"}, set_flag<&SshareOptions::list_fields>},
    {{"parsable", 'p', nullptr, nullptr, "End each value with |"}, part_columns<true>},
    {{"parsable2", 'P', nullptr, nullptr, "Part the values with |"}, part_columns<false>},
    {{"noheader", 'n', nullptr, nullptr, "Leave the header out"}, set_flag<&SshareOptions::no_header>},
    {{"noheader", 'h'}, set_flag<&SshareOptions::no_header>},
    {{"verbose", 'v', nullptr, nullptr, "No effect: there is no debugging output"}, without_effect},
    {{"help", 0, nullptr, nullptr, "Show this text"}, set_flag<&SshareOptions::help>},
    {{"usage"}, set_flag<&SshareOptions::help>},
    {{"version", 'V', nullptr, nullptr, "Show the version of Slurm that this follows"},
     set_flag<&SshareOptions::version>},
});

struct Row {
  const Shares* tree = nullptr;
  const Share* share = nullptr;
  std::size_t indent = 0;

  bool is_root() const { return share->depth == 0; }
  bool is_user() const { return !share->key.user.empty(); }

  // Where jobs run in the order of submission, shares count for nothing, and Slurm shows no standing.
  bool has_standing() const { return tree->settings.policy != PriorityPolicy::basic; }
};

std::string decimal(double number) {
  return fmt::format("{:f}", number);
}

std::string raw_shares(const Row& row) {
  if (row.is_root()) return "";
  return row.share->shares_of_parent ? "parent" : std::to_string(row.share->shares);
}

std::string fair_share(const Row& row) {
  if (!row.is_user() && row.tree->settings.fair_tree) return "";
  return decimal(row.has_standing() ? row.share->factor : 0);
}

std::string level(const Row& row) {
  const bool has_none = row.share->shares_of_parent || (row.is_root() && row.tree->settings.fair_tree);
  return has_none ? "" : decimal(row.share->level);
}

// Slurm's own come first, with those that nothing here counts.
std::vector<std::string> tres_columns(const Shares& tree) {
  std::vector<std::string> names = split_list("cpu,mem,energy,node,billing,fs/disk,vmem,pages");
  for (const std::string& name : tree.tres) {
    if (!contains(names, name)) names.push_back(name);
  }
  return names;
}

// A limit lists only what is limited, and a use lists everything.
template <auto List, bool WithZeros>
std::string minutes(const Row& row) {
  std::vector<std::string> pieces;
  for (const std::string& name : tres_columns(*row.tree)) {
    const auto count = find_tres(row.share->*List, name);
    if (count || WithZeros) pieces.push_back(fmt::format("{}={}", name, count.value_or(0)));
  }
  return join(pieces, ",");
}

struct Field {
  Heading heading;
  std::string (*text)(const Row& row) = nullptr;
};

constexpr Overflow kDecimal = Overflow::exponent;

constexpr auto kShareFields = std::to_array<Field>({
    {{"Account", -20}, [](auto& r) { return std::string(r.indent, ' ') + r.share->key.account; }},
    {{"Cluster", 10}, [](auto& r) { return r.tree->cluster; }},
    {{"EffectvUsage", 13, kDecimal}, [](auto& r) { return decimal(r.has_standing() ? r.share->effective_usage : 0); }},
    {{"FairShare", 10, kDecimal}, fair_share},
    {{"GrpTRESMins", 30}, minutes<&Share::limit_minutes, false>},
    {{"GrpTRESRaw", 30}, minutes<&Share::used_minutes, true>},
    {{"ID", 6, Overflow::spill}, [](auto& r) { return std::to_string(r.share->id); }},
    {{"LevelFS", 10, kDecimal}, level},
    {{"NormShares", 11, kDecimal}, [](auto& r) { return r.has_standing() ? decimal(r.share->normalized_shares) : ""; }},
    {{"NormUsage", 11, kDecimal}, [](auto& r) { return r.is_root() ? "" : decimal(r.share->normalized_usage); }},
    {{"Partition", 12}, [](auto& r) { return r.share->key.partition; }},
    {{"RawShares", 10, Overflow::spill}, raw_shares},
    {{"RawUsage", 11, Overflow::spill}, [](auto& r) { return std::to_string(std::uint64_t(r.share->usage)); }},
    {{"TRESRunMins", 30}, minutes<&Share::running_minutes, true>},
    {{"User", 10}, [](auto& r) { return r.share->key.user; }},
});

std::vector<Heading> headings() {
  std::vector<Heading> all(kShareFields.size());
  std::ranges::transform(kShareFields, all.begin(), &Field::heading);
  return all;
}

std::string default_format(const SshareOptions& options, const PrioritySettings& settings) {
  const std::string who = options.with_partition ? "Account,User,Partition" : "Account,User";
  if (!options.long_form) return who + ",RawShares,NormShares,RawUsage,EffectvUsage,FairShare";
  return fmt::format("{},RawShares,NormShares,RawUsage,NormUsage,EffectvUsage,FairShare,{}GrpTRESMins,TRESRunMins", who,
                     settings.fair_tree ? "LevelFS," : "");
}

bool is_wanted(const SshareOptions& options, const AssociationKey& key) {
  if (!options.accounts.empty() && !contains(options.accounts, to_lower(key.account))) return false;
  if (key.user.empty()) return !options.only_users;
  return options.all_users || contains(options.users, key.user);
}

// A line is indented by one more than its parent's, if that is shown.
std::vector<Row> make_rows(const SshareOptions& options, const Shares& tree) {
  std::vector<Row> rows;
  std::vector<std::size_t> indents{0};  // For what comes next at each depth.
  for (const Share& share : tree.shares) {
    indents.resize(share.depth + 1);
    const bool wanted = is_wanted(options, share.key);
    if (wanted) rows.push_back({&tree, &share, indents.back()});
    indents.push_back(wanted ? indents.back() + 1 : 0);
  }
  return rows;
}

Result<> run_sshare(Arguments arguments) {
  SshareOptions options;
  const auto operands = read_options(kSshare, kSshareOptions, arguments, options);
  TRY(operands);
  if (kSshare.print_about(options, syntax_of(kSshareOptions))) return {};
  if (options.list_fields) {
    print(list_field_names(headings(), 17));
    return {};
  }
  if (options.users.empty()) options.users = {os::user_name(os::current_uid())};

  const auto tree = fetch(DescribeShares{}, "Couldn't get shares from controller");
  TRY(tree);
  const std::string format = options.format.empty() ? default_format(options, tree->settings) : options.format;
  const auto columns = Columns::parse(format, headings(), options.delimiter);
  if (!columns) return kSshare.error(columns.error().problem, "sshare --helpformat lists the fields");
  if (!check_clusters(kSshare.name, options.clusters, tree->cluster)) return fail(Errc::unknown_cluster, "");

  if (!options.clusters.empty()) print(fmt::format("CLUSTER: {}\n", tree->cluster));
  if (!options.no_header) print(columns->header());
  for (const Row& row : make_rows(options, *tree)) {
    print(columns->line([&](std::size_t field) { return kShareFields.at(field).text(row); }));
  }
  return {};
}

}  // namespace
}  // namespace shares

int sshare(Arguments arguments) {
  return exit_status(shares::run_sshare(arguments));
}

}  // namespace slipway::cli::slurm
