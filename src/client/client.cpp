#include "client/client.hpp"

#include <algorithm>
#include <cerrno>

#include "base/text.hpp"
#include "model/bounds.hpp"
#include "os/frames.hpp"
#include "os/host.hpp"
#include "os/unix_socket.hpp"
#include "wire/calls.hpp"
#include "wire/packed_job.hpp"

namespace slipway {
namespace {

using namespace std::chrono_literals;

// The least time that a call is given to be answered, once sent. The controller holds AwaitJob for less.
constexpr Duration kAnswerTime = 8s;

Duration default_patience(bool is_change) {
  const auto chosen = parse_number<std::uint32_t>(os::environment_variable("SLIPWAY_TIMEOUT").value_or(""));
  if (chosen) return std::min(Seconds{*chosen}, kLongestRetry);
  return is_change ? 60s : 5s;
}

Result<Reply> converse(int socket, std::string_view call, Duration patience) {
  // An agent that turns a caller away says why and hangs up, so there may be an answer even if sending failed.
  const auto sent = os::send_frame(socket, call, patience);
  const auto answer = os::receive_frame(socket, wire::kMaxReplyBytes, sent ? patience : Duration{0});
  if (!answer) return fail(sent ? Errc::outcome_unknown : Errc::unreachable, answer.error().problem);

  auto reply = wire::decode<Reply>(*answer);
  if (const Error* const error = reply ? std::get_if<Error>(&*reply) : nullptr) return fail(*error);
  return reply;
}

}  // namespace

Result<JobList> Client::list_packed(ListJobs query) const {
  auto list = call<ListJobs>(query);
  while (list && list->more_after) {
    query.after = *list->more_after;
    auto page = call<ListJobs>(query);
    TRY(page);
    std::ranges::move(page->packed, std::back_inserter(list->packed));
    std::ranges::move(page->steps, std::back_inserter(list->steps));
    list->more_after = page->more_after;
    list->now = page->now;
  }
  return list;
}

Result<JobList> Client::call(ListJobs query) const {
  auto list = list_packed(std::move(query));
  TRY(list);
  std::vector<Job> jobs;
  TRY(for_each_job(*list, [&](const Job& job) { jobs.push_back(job); }));
  list->jobs = std::move(jobs);
  list->packed.clear();
  return list;
}

Result<> for_each_job(const JobList& list, const std::function<void(const Job& job)>& visit) {
  std::ranges::for_each(list.jobs, visit);
  for (const PackedJobs& page : list.packed) {
    TRY(wire::read_page(page, visit));
  }
  return {};
}

Result<Reply> Client::exchange(Request request) const {
  if (directly_) return directly_(std::move(request));
  const bool is_change = std::holds_alternative<Change>(request);
  const std::string call = wire::encode(wire::Call{.key = os::random_key(), .request = std::move(request)});
  TRY(check_count("a request", call.size(), wire::kMaxCallBytes, "bytes"));

  const Duration deadline = os::uptime() + patience_.value_or(default_patience(is_change));
  bool maybe_done = false;
  for (Duration pause = 5ms;; pause = std::min<Duration>(pause * 2, 200ms)) {
    const auto socket = os::connect_unix(dir_.door());
    // A killed agent leaves its socket behind, so without one there is no restart to wait for.
    const bool hopeless = !socket && errno != ECONNREFUSED && errno != EAGAIN;
    auto reply = socket ? converse(socket->get(), call, std::max(deadline - os::uptime(), kAnswerTime))
                        : Result<Reply>(fail(Errc::unreachable, socket.error().problem));
    if (reply || (reply.error().code != Errc::unreachable && reply.error().code != Errc::outcome_unknown)) return reply;

    maybe_done = maybe_done || (is_change && reply.error().code == Errc::outcome_unknown);
    if (hopeless || os::uptime() + pause > deadline) {
      if (maybe_done) {
        return fail(Errc::outcome_unknown, "the controller did not answer, and may have carried out the request",
                    "look at the queue before you repeat it");
      }
      if (is_too_many_requests(reply.error())) return reply;
      return fail(Errc::unreachable, reply.error().problem,
                  "start the cluster with 'slipway up', or source DIR/env of the one that you mean");
    }
    os::pause_for(pause);
  }
}

}  // namespace slipway
