// Traces, Arrow files, and the programs that the scan service is asked to run on those.
#include <fcntl.h>
#include <sys/mman.h>

#include "scan/arrow/batch.hpp"
#include "scan/cpu/run.hpp"
#include "scan/service/protocol.hpp"
#include "sim/replay.hpp"
#include "sim/swf.hpp"
#include "targets.hpp"

namespace slipway::fuzz {
namespace {

constexpr std::uint64_t kMostRowsRead = 2000;

// Loads, hashes and groups the column's values, as a query would.
void scan_column(const std::shared_ptr<scan::Batch>& batch, std::uint32_t field) {
  if (!batch->file()->check_supported(field)) return;
  const scan::Program program{.inputs = {{field}},
                              .instructions = {{.op = scan::Op::load}, {.op = scan::Op::text_key}},
                              .is_grouped = true,
                              .keys = {0, 1},
                              .aggregates = {{scan::Fold::max, 0}, {scan::Fold::text_max, 1}}};
  INVARIANT(scan::is_well_formed(program, batch->file()->fields().size()));
  const auto rows = static_cast<std::uint32_t>(std::min(batch->rows(), kMostRowsRead));
  if (const auto outcome = scan::run_on_cpu(program, {batch, 0, rows})) INVARIANT(outcome->rows.size() <= rows);
}

std::shared_ptr<scan::Batch> first_batch_of(const char* path) {
  return scan::Batch::read(scan::File::open(os::Fd(::open(path, O_RDONLY)), path, 16 << 20).value(), 0).value();
}

}  // namespace

void try_swf(std::string_view input) {
  const auto workload = sim::read_trace(input, {});
  if (!workload) return;
  const sim::Site site = sim::with_policy(sim::flat_machine(workload->recorded_cpus), sim::kPolicies[1]);
  const auto again = sim::read_trace(sim::with_waits(input, *workload, sim::replay(*workload, site)), {});
  INVARIANT(again && again->arrivals.size() == workload->arrivals.size());
}

void try_arrow(std::string_view input) {
  os::Fd memory(::memfd_create("input", 0));
  INVARIANT(os::write_all(memory.get(), input).has_value());
  const auto file = scan::File::open(std::move(memory), "input", 16 << 20);
  if (!file) return;
  for (std::size_t index = 0; index < (*file)->batches().size(); ++index) {
    const auto batch = scan::Batch::read(*file, index);
    for (std::uint32_t field = 0; batch && field < (*file)->fields().size(); ++field) {
      scan_column(*batch, field);
    }
  }
}

void try_scan_program(std::string_view input) {
  static const std::array batches{first_batch_of(ARROW_INPUTS "/plain"),
                                  first_batch_of(ARROW_INPUTS "/dictionary-lz4")};
  scan::Request request;
  scan::Program program;
  if (!scan::decode(input, request, program)) return;
  for (const std::shared_ptr<scan::Batch>& batch : batches) {
    if (!scan::is_well_formed(program, batch->file()->fields().size())) continue;
    const auto outcome = scan::run_on_cpu(program, {batch, 0, static_cast<std::uint32_t>(batch->rows())});
    if (!outcome || outcome->has_fault) continue;
    INVARIANT(outcome->rows.size() <= batch->rows());
    INVARIANT(outcome->cells.size() == outcome->rows.size() * program.aggregates.size());
  }
}

}  // namespace slipway::fuzz
