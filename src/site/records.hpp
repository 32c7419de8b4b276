// What a script can read and not change.
#pragma once

#include "site/value.hpp"
#include "wire/site.hpp"

namespace slipway::site {

// The rest of job_desc: who is calling, and what no request can ask for here.
Record fixed_fields(const wire::SiteQuestion& question);

// What job_rec has besides the fields of job_desc, or in their place.
Record job_record(const Job& job);

Record partition_record(const wire::SitePartition& partition);
Record reservation_record(const Reservation& reservation);

// The numbers in the table `slurm`.
Record constants();

// Slurm's words for a code that a script has returned.
std::string code_text(int code);

}  // namespace slipway::site
