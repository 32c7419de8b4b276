#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "net/event_loop.hpp"
#include "os/fd.hpp"

namespace slipway::net {

// Messages in both directions over a stream. Destroying it hangs up, once what was sent has been written, and no
// handler is called after that. A handler may destroy it.
class Channel {
 public:
  struct Handlers {
    std::function<void(std::string_view message)> on_message;
    std::function<void(const std::string& why)> on_close;
    // May be left out. Is called each time that more has come of a message that is not yet whole, even of one too long.
    std::function<void(std::size_t length)> on_part;
  };

  virtual ~Channel() = default;

  // A message longer than `limit` closes the channel.
  virtual void start(std::size_t limit, Handlers handlers) = 0;

  // Never blocks. Messages sent in one turn of the loop go out together. A peer that stops reading is hung up on.
  virtual void send(std::string_view message) = 0;
  virtual std::size_t unsent_bytes() const = 0;

  // The address of this end. Empty for a Unix socket.
  virtual std::string local_host() const = 0;
};

std::unique_ptr<Channel> unix_channel(EventLoop& loop, os::Fd socket);

// Calls back once, when the descriptor is readable, unless it has been destroyed by then.
class Watch {
 public:
  Watch(EventLoop& loop, os::Fd fd, Callback on_readable);
  ~Watch();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// Accepts connections for as long as it exists.
class Acceptor {
 public:
  Acceptor(EventLoop& loop, os::Fd listener, std::function<void(os::Fd socket)> on_connection);
  ~Acceptor();

 private:
  struct Parts;
  std::shared_ptr<Parts> parts_;
};

}  // namespace slipway::net
