// What clients ask of the controller about steps, visits and interactive jobs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/run.hpp"

namespace slipway {

struct Done {};

struct StepCreated {
  Step step;  // Pending, unless it could start at once.
  Job job;
  Key pass;
  bool kill_on_bad_exit = false;  // The site's default.
};

// The step runs as the job's owner, and ends if the calling process does. A step that waits says in `detail` for what.
struct CreateStep {
  using Reply = StepCreated;

  JobId job{};
  StepSpec spec;
  bool immediate = false;  // Fails with Errc::nodes_busy rather than waiting.
};

// Signal 0 cancels the step. With no step, the signal is for the batch script alone.
struct SignalStep {
  using Reply = Done;

  JobId job{};
  std::optional<StepId> step;
  int signal = 0;
};

// Ends an interactive job as completed or failed.
struct ReleaseJob {
  using Reply = Done;

  JobId job{};
  ExitStatus exit;
};

struct VisitOpened {
  RunId run;
  std::string node;
  Key pass;
};

// For the job's owner and admins. The visit runs as the owner, and ends with its connection.
struct OpenVisit {
  using Reply = VisitOpened;

  JobId job{};
  std::string node;  // Empty for the job's first.
  VisitPurpose purpose = VisitPurpose::enter;
};

enum class Milestone : std::uint8_t {
  none,     // Answered at once.
  started,  // Or ended without starting.
  ended,    // A job may still be completing.
};

struct RunProgress {
  bool reached = false;
  Job job;
  std::optional<Step> step;
  std::string cluster;
};

// Answered when the job, or that step of it, reaches the milestone, or with `reached` false after a few seconds.
struct AwaitRun {
  using Reply = RunProgress;

  JobId job{};
  std::optional<StepId> step;
  Milestone until = Milestone::none;
};

// What the processes of a step, or with no step those of the batch script, have used on one node so far.
struct Measurement {
  std::optional<StepId> step;
  std::uint32_t processes = 0;
  Usage usage;
  std::uint64_t memory_kib = 0;
  std::uint64_t peak_virtual_kib = 0;
  std::uint64_t major_faults = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
};

// The driver's last reading of one of the job's GPUs.
struct GpuUse {
  std::string uuid;
  std::uint32_t percent = 0;
  Mebibytes memory;
  Duration idle{0};  // How long it has done nothing while the job held it.
};

struct Measurements {
  std::vector<Measurement> steps;
  std::vector<GpuUse> gpus;
};

// Answered by the node itself, for the job's owner and admins.
struct MeasureJob {
  using Reply = Measurements;

  JobId job{};
  std::string node;
};

}  // namespace slipway
