// Each target takes any bytes, and ends the process if a parser crashes or breaks a promise.
#pragma once

#include <array>
#include <string_view>

namespace slipway::fuzz {

void try_arrow(std::string_view input);
void try_config(std::string_view input);
void try_frames(std::string_view input);
void try_grid_script(std::string_view input);
void try_hosts(std::string_view input);
void try_indices(std::string_view input);
void try_listings(std::string_view input);
void try_pmi(std::string_view input);
void try_quantities(std::string_view input);
void try_replies(std::string_view input);
void try_requests(std::string_view input);
void try_scan_program(std::string_view input);
void try_slurm_options(std::string_view input);
void try_slurm_script(std::string_view input);
void try_swf(std::string_view input);

struct Target {
  std::string_view name;  // Also that of its folder of inputs.
  void (*run)(std::string_view input);
};

constexpr auto kTargets = std::to_array<Target>({
    {"arrow", try_arrow},
    {"config", try_config},
    {"frames", try_frames},
    {"grid_script", try_grid_script},
    {"hosts", try_hosts},
    {"indices", try_indices},
    {"listings", try_listings},
    {"pmi", try_pmi},
    {"quantities", try_quantities},
    {"replies", try_replies},
    {"requests", try_requests},
    {"scan_program", try_scan_program},
    {"slurm_options", try_slurm_options},
    {"slurm_script", try_slurm_script},
    {"swf", try_swf},
});

}  // namespace slipway::fuzz
