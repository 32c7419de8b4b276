#include "web/server.hpp"

#include <pthread.h>

#include "base/text.hpp"
#include "net/certificates.hpp"
#include "os/host.hpp"
#include "web/api/routes.hpp"
#include "web/place.hpp"
#include "web/workers.hpp"

namespace slipway::web {
namespace {

constexpr std::size_t kLargestBody = kMaxScriptBytes + kMaxEnvironmentBytes;
constexpr std::size_t kLargestBodyOfAStranger = 64 << 10;
constexpr long kMostUploadsOfAUser = 32;
constexpr Uid kStranger{UINT32_MAX};

// What comes meanwhile goes out together.
constexpr Duration kPauseBetweenEvents = std::chrono::milliseconds{25};
constexpr Duration kRoundInterval = Seconds{1};

// The page is made of text nodes, and these would keep it harmless if it were not.
http::Headers safety_headers() {
  return {{"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
           "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
          {"X-Content-Type-Options", "nosniff"},
          {"Referrer-Policy", "no-referrer"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Cache-Control", "no-store"}};
}

class Site final : public Server {
 public:
  Site() = default;
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  // The loop first tells the waiting workers that no answers will come.
  ~Site() override {
    services_.link.detach();
    if (!thread_.joinable()) return;
    loop_.post([this] { loop_.stop(); });
    thread_.join();
  }

  // Tells whether it is turned on.
  Result<bool> open(const os::ClusterDir& dir, const Options& options) {
    const http::Service service{
        .body_limit = [this](http::Request& head) { return body_limit(head); },
        .serve = [this](auto request, auto exchange) { serve(std::move(request), std::move(exchange)); },
        .refusal = [](http::Status status, const std::string& cause) { return refusal(status, cause); },
        .always = safety_headers()};
    auto place = open_place(loop_, {dir}, options, service);
    TRY(place);
    place_ = *std::move(place);
    if (!place_) return false;
    loop_.post([this] { on_news(); });
    thread_ = std::thread([this] { loop_.run(); });
    ::pthread_setname_np(thread_.native_handle(), "web");
    return true;
  }

  const std::string& url() const override { return place_->url; }

  void attach(Attachment attachment) override {
    services_.feed.clear();
    services_.link.attach(std::move(attachment));
  }

  void detach() override {
    services_.link.detach();
    services_.feed.clear();
  }

  void receive(std::string message) override { services_.link.receive(std::move(message)); }
  void committed(const News& news) override { services_.feed.add(news); }

 private:
  std::optional<Visitor> visitor_of(const http::Request& request) const {
    const auto access = services_.feed.access();
    const std::string_view secret = api::secret_in(request);
    auto visitor = access && !secret.empty() ? access->visitor_with(net::digest_of(secret), os::now()) : std::nullopt;
    if (visitor) visitor->caller.host = request.peer;
    return visitor;
  }

  // A body is kept in memory from its first byte until the request is done with, so large ones are counted.
  std::optional<std::size_t> body_limit(http::Request& head) {
    const auto visitor = visitor_of(head);
    const std::size_t length = parse_number<std::size_t>(head.header("content-length")).value_or(0);
    const bool may_be_large = length > kLargestBodyOfAStranger || !head.header("transfer-encoding").empty();
    if (!visitor || !may_be_large) return kLargestBodyOfAStranger;
    std::shared_ptr<const void>& uploads = uploads_[visitor->token.owner.uid];
    if (!uploads) uploads = std::make_shared<char>();
    if (uploads.use_count() > kMostUploadsOfAUser) return std::nullopt;
    head.claim = uploads;
    return kLargestBody;
  }

  void serve(http::Request request, std::shared_ptr<http::Exchange> exchange) {
    api::Call call{.request = std::move(request), .services = &services_};
    call.visitor = visitor_of(call.request);
    const bool is_ready = services_.link.is_attached() && services_.feed.access();
    const auto route = api::admit(call, {is_ready, place_->is_exposed});
    const Uid user = call.visitor ? call.visitor->token.owner.uid : kStranger;
    if (!route) {
      exchange->respond(route.error());
    } else if ((*route)->is_immediate()) {
      deliver(api::answer(**route, call), exchange);
    } else if (!workers_.has_room_for(user)) {
      exchange->respond(refusal(http::Status::too_many_requests, "too many of your requests are waiting"));
    } else {
      workers_.post(user, [this, route = *route, call = std::move(call), exchange = std::move(exchange)]() mutable {
        loop_.post(
            [this, answer = api::answer(*route, call), exchange = std::move(exchange)] { deliver(answer, exchange); });
      });
    }
  }

  void deliver(const api::Answer& answer, const std::shared_ptr<http::Exchange>& exchange) {
    if (const auto* const response = std::get_if<http::Response>(&answer)) {
      exchange->respond(*response);
    } else {
      std::get<api::Streamer>(answer)(exchange);
      on_news();
    }
    keep_up_rounds();
  }

  void on_news() {
    const std::uint64_t revision = services_.feed.revision();
    pass_on_news();
    keep_up_rounds();
    news_pause_.set(services_.events.empty() ? kRoundInterval : kPauseBetweenEvents, [this, revision] {
      services_.feed.when_past(revision, [this] { loop_.post([this] { on_news(); }); });
    });
  }

  void pass_on_news() {
    services_.events.pass_on_news(services_.views.edition());
    if (is_refreshing_ || !services_.events.wants_views() || !services_.views.is_due()) return;
    is_refreshing_ = true;
    workers_.post(kStranger, [this] {
      const bool is_fresh = services_.views.refresh_if_due().has_value();
      loop_.post([this, is_fresh] {
        is_refreshing_ = false;
        if (is_fresh) services_.events.pass_on_news(services_.views.edition());
      });
    });
  }

  // They stop when no job runs and nobody looks.
  void keep_up_rounds() {
    if (std::exchange(has_round_ahead_, true)) return;
    round_timer_.set(kRoundInterval, [this] {
      has_round_ahead_ = false;
      pass_on_news();
      services_.logs.look_after();
      services_.sampler.go_on();
      const bool has_streams = !services_.events.empty() || !services_.logs.empty();
      if (services_.views.drop_if_unused() || has_streams || services_.feed.has_running()) keep_up_rounds();
    });
  }

  net::EventLoop loop_;
  Services services_{loop_};
  std::optional<Place> place_;
  net::Timer news_pause_{loop_};
  net::Timer round_timer_{loop_};
  bool has_round_ahead_ = false;
  bool is_refreshing_ = false;
  std::map<Uid, std::shared_ptr<const void>> uploads_;
  Workers workers_;
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::start(const os::ClusterDir& dir, const Options& options) {
  auto site = std::make_unique<Site>();
  const auto is_on = site->open(dir, options);
  TRY(is_on);
  return *is_on ? std::move(site) : nullptr;
}

}  // namespace slipway::web
