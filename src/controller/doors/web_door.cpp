#include "controller/doors/web_door.hpp"

namespace slipway::controller {
namespace {

class WebChannel final : public net::Channel {
 public:
  WebChannel(web::Server& server, net::EventLoop& loop, net::Credentials credentials)
      : server_(&server), loop_(&loop), credentials_(std::move(credentials)) {}

  void start(std::size_t /*limit*/, Handlers handlers) override {
    const auto send = [loop = loop_, on_message = std::move(handlers.on_message)](std::string message) {
      loop->post([on_message, message = std::move(message)] { on_message(message); });
    };
    server_->attach({send, std::move(credentials_)});
  }

  void send(std::string_view message) override { server_->receive(std::string(message)); }
  std::size_t unsent_bytes() const override { return 0; }
  std::string local_host() const override { return {}; }

 private:
  web::Server* server_;
  net::EventLoop* loop_;
  net::Credentials credentials_;
};

}  // namespace

WebDoor::WebDoor(web::Server& server, net::EventLoop& loop, Gateway& gateway, Reader& reader,
                 net::Credentials credentials)
    : server_(&server) {
  gateway.accept_own(std::make_unique<WebChannel>(server, loop, std::move(credentials)));
  reader.observe([&server](const Publication& news) {
    server.committed({.jobs = news.jobs,
                      .nodes = news.nodes,
                      .config_version = news.configuration ? std::optional(news.configuration->version) : std::nullopt,
                      .reservations_changed = news.reservations.has_value(),
                      .access = news.access});
  });
}

}  // namespace slipway::controller
