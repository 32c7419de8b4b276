// What the options of qsub and its kin add up to.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/requests.hpp"

namespace slipway::cli::gridengine {

enum class Submitter : std::uint8_t { qsub, qalter, qresub, qrsh, qlogin };

std::string_view program_name(Submitter submitter);
bool is_interactive(Submitter submitter);

// -w: what becomes of a job that no nodes could hold.
enum class Validation : std::uint8_t {
  none,
  warn,
  error,
  poke,    // This and the next only report, and submit nothing. This one counts what runs now.
  verify,  // As if the cluster were empty.
};

constexpr std::string_view kDirectivePrefix = "#$";

struct Draft {
  Submitter submitter = Submitter::qsub;
  SubmitJob request{.spec = {.requeue = false, .grid = GridRequest{}}};
  std::vector<std::string> command;  // The operands. After -inherit, the first is the host.

  bool help = false;
  bool verify = false;  // Show the job, and submit nothing.
  bool terse = false;
  bool verbose = false;
  bool sync = false;
  bool now = false;  // It starts at once or not at all.
  std::optional<Validation> validation;

  bool inherit = false;
  bool no_stdin = false;
  bool no_shell = false;
  std::optional<bool> pty;

  // The rest has been worked into `request` by the time that a draft is complete.
  std::string directive_prefix{kDirectivePrefix};
  bool is_soft = false;
  bool is_binary = false;
  bool exports_all = false;
  std::size_t variable_bytes = 0;  // Of all that -v has given.
  std::optional<IndexSet::Run> tasks;

  JobSpec& spec() { return request.spec; }
  GridRequest& grid() { return *request.spec.grid; }
  const GridRequest& grid() const { return *request.spec.grid; }
};

// With no option given.
Draft blank_draft(Submitter submitter);

// As the job would be submitted again, but for its script and environment. One from sbatch has no `grid()`.
Draft draft_of(const Job& job, Submitter submitter);

// Works the options that bear on one another into the request. The errors are Errc::grid_refusal.
Result<> settle_options(Draft& draft);

// "2-9:3", as typed.
std::string describe_tasks(const SubmitJob& request);

}  // namespace slipway::cli::gridengine
