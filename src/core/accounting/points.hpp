// What jobs pay, where their account has a budget of points. Each function leaves the book and the job's bill in step,
// and both are committed with the job's record.
#pragma once

#include "core/state.hpp"
#include "sched/admission.hpp"

namespace slipway::core {

// Refuses a job that would have to pay and has no time limit, or, if it `is_new`, whose account has nothing left.
Result<> check_can_pay(const State& state, const JobSpec& spec, const sched::Ask& ask, bool is_new);

// For the whole time limit. Nothing if the job is free, and an error if its account cannot pay.
Result<std::optional<Bill>> draw_up_bill(const State& state, const JobSpec& spec, const sched::Ask& ask,
                                         const sched::Start& start);

// As the job starts.
void take_points(State& state, Job& job, const std::optional<Bill>& bill);

// For a running job. A shorter limit does not make the time that it has run any cheaper.
Result<> check_can_pay_for_limit(const State& state, const Job& job, Seconds time_limit);
void follow_time_limit(State& state, Job& job);

// As the job stops running, which an attempt does once.
void settle_points(State& state, Job& job);

}  // namespace slipway::core
