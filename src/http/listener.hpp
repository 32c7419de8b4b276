// An HTTP server on an event loop, with or without TLS.
#pragma once

#include <optional>

#include "base/address.hpp"
#include "http/message.hpp"
#include "net/certificates.hpp"
#include "net/event_loop.hpp"

namespace slipway::http {

struct Service {
  // Given a request with no body yet. Nothing if its sender has too many under way.
  std::function<std::optional<std::size_t>(Request& head)> body_limit;
  // The connection reads no other request until this one is answered.
  std::function<void(Request request, std::shared_ptr<Exchange> exchange)> serve;
  // The answer to what cannot be read.
  std::function<Response(Status status, const std::string& cause)> refusal;
  Headers always;
};

class Listener {
 public:
  // Port 0 picks a free one. The certificate may be followed by those of its chain.
  static Result<Listener> open(net::EventLoop& loop, const Address& address, const std::optional<net::Credentials>& tls,
                               Service service);

  std::uint16_t port() const;

 private:
  struct Parts;

  explicit Listener(std::shared_ptr<Parts> parts) : parts_(std::move(parts)) {}

  std::shared_ptr<Parts> parts_;
};

}  // namespace slipway::http
