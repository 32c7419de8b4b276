// Options and directives in both dialects, and the formats of listings.
#include "cli/gridengine/commands.hpp"

#include "cli/gridengine/submit/reading.hpp"
#include "cli/gridengine/syntax/job_choice.hpp"
#include "cli/slurm/commands.hpp"
#include "cli/slurm/control/updates.hpp"
#include "cli/slurm/history/options.hpp"
#include "cli/slurm/info/fields.hpp"
#include "cli/slurm/info/options.hpp"
#include "cli/slurm/queue/fields.hpp"
#include "cli/slurm/run/srun_options.hpp"
#include "cli/slurm/submit/directives.hpp"
#include "cli/slurm/submit/job_rules.hpp"
#include "small_cluster.hpp"
#include "targets.hpp"

namespace slipway::fuzz {
namespace {

namespace slurm = cli::slurm;
namespace gridengine = cli::gridengine;

// One on each line. No argument of a real command can hold a null byte.
std::vector<std::string> arguments_in(std::string_view input) {
  return split_list(input.substr(0, input.find('\0')), '\n');
}

bool fills(slurm::JobDraft& draft, std::span<const slurm::Choice> choices) {
  draft.now = kNow;
  return slurm::apply_choices(choices, draft).empty() && !slurm::settle(draft);
}

template <class Row>
void print_row(slurm::Fields<Row> fields, const slurm::Layout& layout, const Row& row) {
  if (!slurm::check_layout(layout, "")) return;
  std::string line;
  slurm::Table(fields, layout, "").append_row(line, row);
  INVARIANT(line.ends_with('\n'));
}

}  // namespace

// As the arguments of srun, and of scontrol update.
void try_slurm_options(std::string_view input) {
  const auto arguments = arguments_in(input);
  if (const auto update = slurm::control::parse_job_update(arguments)) {
    list(carry_out(UpdateJobs{{{JobId{1}}, {JobId{2}}}, static_cast<const JobUpdate&>(*update)}));
  }
  (void)slurm::control::parse_node_update(arguments);
  (void)slurm::control::parse_reservation_change(ReservationAction::update, arguments);

  const auto scanned = slurm::scan_choices(slurm::srun_options(), arguments, slurm::Source::flag);
  slurm::SrunDraft draft;
  if (!scanned || !fills(draft, scanned->choices)) return;
  draft.step.resources = draft.resources();
  draft.step.distribution = draft.distribution;
  carry_out(CreateStep{JobId{1}, draft.step});
}

void try_slurm_script(std::string_view input) {
  const cli::JobScript script{.text = cli::clean_script(input)};
  if (!slurm::check_script(script).errors.empty()) return;
  slurm::BatchDraft draft;
  INVARIANT(fills(draft, slurm::read_directives(script, false).choices));
  list(carry_out(draft.request));
}

void try_grid_script(std::string_view input) {
  // -@ would read whatever file the input names.
  std::string unquoted(input);
  std::erase_if(unquoted, [](char letter) { return letter == '"' || letter == '\''; });
  if (unquoted.contains("-@")) return;

  (void)gridengine::parse_job_words(arguments_in(input));
  const cli::JobScript script{.text = cli::clean_script(input)};
  gridengine::check_script(script);
  const auto reading = gridengine::read_directives(gridengine::Submitter::qsub, script, gridengine::kDirectivePrefix);
  gridengine::Draft draft = gridengine::blank_draft(gridengine::Submitter::qsub);
  if (gridengine::apply_readings({&reading, 1}, draft).empty() && gridengine::settle_options(draft)) {
    list(carry_out(draft.request));
  }
}

// As a format of squeue and sinfo in either style, and as the arguments of sacct and sinfo.
void try_listings(std::string_view input) {
  static const Job job = carry_out(SubmitJob{.spec = {.name = "計算 é"}}).back();
  const slurm::queue::Listing listing{.list = {.now = kNow}};
  const ClusterView cluster{.partitions = {{.name = "normal"}}, .nodes = {{.settings = {.name = "c1"}}}};
  for (const slurm::Layout& layout : {slurm::parse_letters(input), slurm::parse_names(input)}) {
    print_row(slurm::queue::job_fields(), layout, {&listing, &job});
    print_row(slurm::info::fields(), layout, {&cluster, cluster.partitions.data(), {cluster.nodes.data()}});
  }
  slurm::parse_sort_keys(input, [](std::string_view word) { return word.size() > 2; });

  const auto arguments = arguments_in(input);
  (void)slurm::info::parse_arguments(arguments);
  const auto options = slurm::history::parse_arguments(arguments);
  const auto columns = options ? slurm::history::choose_columns(*options) : fail(options.error());
  if (!columns) return;
  const slurm::history::Directory directory;
  const slurm::history::Report report{.list = {.now = kNow}, .directory = &directory};
  columns->header();
  slurm::history::line_of(*columns, {report, job});
}

}  // namespace slipway::fuzz
