// Slurm's words for the parts of a job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.hpp"

namespace slipway::cli::slurm {

// "PD", "NF".
std::string_view state_code(JobState state);

// The same of a job's shown state, where one that is held because its reservation has gone has words of its own.
std::string_view state_text(const Job& job);
std::string_view state_code(const Job& job);

// One word, as sacct has it: "JobHeldUser".
std::string_view reason_name(Reason reason);

// As squeue has it, which for some reasons is a sentence. scontrol joins its words with underscores.
std::string reason_text(const Job& job);

// "afterok:7(unfulfilled),singleton(unfulfilled)". Empty for none.
std::string dependency_text(const Dependencies& dependencies);

// "3:0".
std::string exit_text(ExitStatus exit);

// As wait(2) encodes it.
int wait_status(ExitStatus exit);

// The OverSubscribe column: "OK", "NO" or "USER".
std::string_view sharing_text(Sharing sharing);

// The number, or "*" for one that the user did not give.
std::string count_or_any(std::uint32_t count);

// All that a waiting job asked for, or the one that it ran in.
std::string partition_text(const Job& job);

// display_tasks() and display_id(), with a long list of tasks cut short as $SLURM_BITSTR_LEN says.
std::string tasks_text(const Job& job);
std::string id_text(const Job& job);

// Those that it has or had, but while it is completing only those that it has yet to leave.
std::vector<std::string> shown_nodes(const Job& job);
std::string node_list_text(const Job& job);  // "c[1-2]". Empty for none.
std::uint32_t node_count(const Job& job);    // For a job that waits, those that it needs.

// The script's path and arguments. Empty for a script that came from no file.
std::string command_text(const JobSpec& spec);

// How long it has run, if it is suspended. Otherwise zero.
Seconds time_before_suspension(const Job& job);

// When it was told to make room. Nothing for one that was only suspended.
std::optional<Instant> preempt_time(const Job& job);

// When it started, or is planned to, or else a begin time that lies ahead. One that ended unstarted "starts" then.
std::optional<Instant> expected_start(const Job& job, Instant now);

// When it ended, or else when its time limit or grace time will end it.
std::optional<Instant> expected_end(const Job& job, Instant now);

}  // namespace slipway::cli::slurm
