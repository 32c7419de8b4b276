#pragma once

#include "controller/doors/gateway.hpp"
#include "web/server.hpp"

namespace slipway::controller {

// Lets the HTTP server in, for as long as it exists. Its calls then take the same path as those of the commands.
class WebDoor {
 public:
  WebDoor(web::Server& server, net::EventLoop& loop, Gateway& gateway, Reader& reader, net::Credentials credentials);
  ~WebDoor() { server_->detach(); }
  WebDoor(const WebDoor&) = delete;
  WebDoor& operator=(const WebDoor&) = delete;

 private:
  web::Server* server_;
};

}  // namespace slipway::controller
