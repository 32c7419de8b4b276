#include "cli/slurm/listing/command.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/slurm/display/times.hpp"
#include "cli/slurm/syntax/clusters.hpp"
#include "cli/slurm/wording.hpp"
#include "os/host.hpp"
#include "os/users.hpp"

namespace slipway::cli::slurm {

Failure Program::error(std::string_view words, std::string remedy) const {
  return fail(Errc::invalid_input, fmt::format("{}: error: {}", name, words), std::move(remedy));
}

Failure Program::fatal(std::string_view words, std::string remedy) const {
  return fail(Errc::invalid_input, fmt::format("{}: fatal: {}", name, words), std::move(remedy));
}

Failure Program::refuse(std::string_view option, std::string remedy) const {
  return error(fmt::format("{} is not supported", option), std::move(remedy));
}

Failure Program::bad_usage(const Error& error) const {
  std::string problem = fmt::format("{}: {}", name, error.problem);
  if (points_to_help) problem += fmt::format("\nTry \"{} --help\" for more information", name);
  return fail(error.code, std::move(problem), error.remedy);
}

std::vector<Uid> Program::read_users(std::string_view list) const {
  std::vector<Uid> users;
  for (const std::string& user : split_list(list)) {
    if (const auto uid = os::parse_user(user)) {
      users.push_back(*uid);
    } else {
      print_error(fmt::format("{}: error: Invalid user: {}\n", name, user));
    }
  }
  return users;
}

bool Program::print_about(const ListingOptions& options, std::span<const OptionSyntax> table) const {
  if (options.help) {
    print(fmt::format("Usage: {} [OPTION...]\n{}\n\n{}", name, synopsis, describe_options(table)));
  } else if (options.version) {
    print(kVersionLine);
  }
  return options.help || options.version;
}

Result<> Program::print_preamble(const ListingOptions& options, bool with_time, std::string_view cluster,
                                 Instant now) const {
  if (!check_clusters(name, options.clusters, cluster)) return fail(Errc::unknown_cluster, "");
  if (options.no_header || options.json) return {};
  if (with_time || options.interval) print(time_stamp(now) + '\n');
  if (!options.clusters.empty()) print(fmt::format("CLUSTER: {}\n", cluster));
  return {};
}

std::optional<Seconds> parse_interval(std::string_view text) {
  const auto count = parse_number<std::uint32_t>(text);
  if (!count || *count == 0) return std::nullopt;
  return Seconds{*count};
}

Failure call_failed(std::string_view label, const Error& error) {
  const std::string words = error_text(error);
  std::vector<std::string> hints;
  if (words != error.problem && !error.problem.empty()) hints.push_back(error.problem);
  if (!error.remedy.empty()) hints.push_back(error.remedy);
  return fail(error.code, fmt::format("{}: {}", label, words), join(hints, "; "));
}

Result<> repeat(std::optional<Seconds> interval, const std::function<Result<>()>& list) {
  TRY(list());
  while (interval) {
    print("\n");
    if (std::fflush(stdout) != 0) break;
    os::pause_for(*interval);
    TRY(list());
  }
  return {};
}

int exit_status(const Result<>& result) {
  if (result) return 0;
  if (!result.error().problem.empty()) print_error(result.error().problem);
  print_hint(result.error().remedy);
  return 1;
}

}  // namespace slipway::cli::slurm
