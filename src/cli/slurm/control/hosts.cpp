#include "cli/slurm/control/hosts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/host_list.hpp"
#include "cli/common/console.hpp"
#include "os/host.hpp"
#include "os/text_files.hpp"

namespace slipway::cli::slurm::control {
namespace {

using Name = std::optional<std::string>;
using Names = std::vector<std::string>;

std::optional<Names> hosts_of(Session& session, std::string_view list) {
  auto hosts = expand_hosts(list);
  if (hosts) return *std::move(hosts);
  session.complain(fmt::format("Invalid hostlist: {}", list), hosts.error().remedy);
  return std::nullopt;
}

void print_folded(Session& session, const Name& given, bool sorted) {
  if (!given) {
    session.complain("too few arguments for keyword:show", "give names with commas, or the full path of a file");
    return;
  }
  const Result<std::string> list = given->starts_with('/') ? os::read_text_file(*given) : *given;
  if (!list) {
    const bool is_not_text = list.error().code == Errc::invalid_input;
    session.complain(is_not_text ? list.error().problem : "Can not open " + *given,
                     is_not_text ? list.error().remedy : list.error().problem);
    return;
  }
  auto hosts = hosts_of(session, *list);
  if (!hosts) return;
  if (sorted) std::ranges::sort(*hosts, host_less);
  print(fold_hosts(*hosts) + '\n');
}

}  // namespace

void show_host_names(Session& session, const Name& given) {
  Name list = given ? given : os::environment_variable("SLURM_NODELIST");
  if (!list) list = os::environment_variable("SLURM_JOB_NODELIST");
  if (!list) {
    // Slurm does not count this as a failure, and scripts that also run outside a job rely on that.
    print_error("scontrol: error: host list is empty");
    return;
  }
  for (const std::string& host : hosts_of(session, *list).value_or(Names())) {
    print(host + '\n');
  }
}

void show_host_list(Session& session, const Name& given) {
  print_folded(session, given, /*sorted=*/false);
}

void show_sorted_host_list(Session& session, const Name& given) {
  print_folded(session, given, /*sorted=*/true);
}

}  // namespace slipway::cli::slurm::control
