#include "controller/doors/throttle.hpp"

#include <fmt/core.h>

#include "controller/queries/historian.hpp"
#include "model/bounds.hpp"

namespace slipway::controller {
namespace {

constexpr Seconds kBurst{10};
constexpr std::size_t kMostUnderWay = 8;
constexpr std::size_t kMostInLine = 10'000;
constexpr std::size_t kMostBytesInLine = 64 << 20;

template <class... Kinds>
bool is_one_of(const auto& variant) {
  return (std::holds_alternative<Kinds>(variant) || ...);
}

}  // namespace

// Those that wait for a job or a node cost nothing meanwhile, and changes are quickest when many share a commit.
std::optional<Throttle::Lane> Throttle::lane_of(Uid user, const Request& request) {
  constexpr std::size_t kSurvey = std::variant_size_v<Query>;
  constexpr std::size_t kRehearsal = kSurvey + 1;
  constexpr std::size_t kFirstInquiry = kRehearsal + 1;
  if (const auto* const query = std::get_if<Query>(&request)) {
    if (is_one_of<AwaitJob, AwaitRun>(*query)) return std::nullopt;
    return Lane{user, Historian::is_survey(*query) ? kSurvey : query->index()};
  }
  if (const auto* const inquiry = std::get_if<Inquiry>(&request)) {
    if (is_one_of<MeasureJob, ExamineHost>(*inquiry)) return std::nullopt;
    return Lane{user, kFirstInquiry + inquiry->index()};
  }
  const auto* const job = std::get_if<SubmitJob>(&std::get<Change>(request));
  return job != nullptr && job->test_only ? std::optional(Lane{user, kRehearsal}) : std::nullopt;
}

Result<> Throttle::count(Uid user, std::uint32_t rate, Duration now) {
  using std::chrono::nanoseconds;
  if (rate == 0) return {};
  nanoseconds& paid_until = paid_until_[user];
  const nanoseconds after = std::max<nanoseconds>(paid_until, now) + (nanoseconds{Seconds{1}} / rate);
  if (after > now + kBurst) {
    return too_many_requests(fmt::format("you have made more requests than MaxRequestRate allows: {} a second", rate));
  }
  paid_until = after;
  return {};
}

bool Throttle::enter(Lane lane, Ticket ticket) {
  Line& line = lines_[lane];
  if (line.under_way == kMostUnderWay) return false;
  ++line.under_way;
  under_way_.emplace(std::pair(ticket.session, ticket.number), &line);
  return true;
}

Result<> Throttle::wait(Lane lane, Ticket ticket, std::size_t bytes, std::function<void()> start) {
  Line& line = lines_[lane];
  if (line.waiting.size() == kMostInLine || line.waiting_bytes + bytes > kMostBytesInLine) {
    return too_many_requests("too many of your requests are waiting in the controller");
  }
  line.waiting.push_back({ticket, bytes, std::move(start)});
  line.waiting_bytes += bytes;
  return {};
}

void Throttle::answered(Ticket ticket) {
  const auto place = under_way_.extract({ticket.session, ticket.number});
  if (!place) return;
  Line& line = *place.mapped();
  if (line.waiting.empty()) {
    --line.under_way;
    return;
  }
  const Waiting next = std::move(line.waiting.front());
  line.waiting.pop_front();
  line.waiting_bytes -= next.bytes;
  under_way_.emplace(std::pair(next.ticket.session, next.ticket.number), &line);
  next.start();
}

}  // namespace slipway::controller
