#include "net/channel.hpp"

#include "net/asio_settings.hpp"

// Asio comes after its settings.
#include <asio/local/stream_protocol.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <sys/socket.h>

#include "net/stream_channel.hpp"
#include "os/poller.hpp"

namespace slipway::net {

std::unique_ptr<Channel> unix_channel(EventLoop& loop, os::Fd socket) {
  using Socket = asio::local::stream_protocol::socket;
  Socket stream(loop.context(), asio::local::stream_protocol(), socket.release());
  return std::make_unique<StreamChannel<Socket>>(std::make_shared<Pump<Socket>>(std::move(stream)));
}

struct Watch::Parts {
  // Asio may pass on an event of a descriptor that was closed in the same turn, to the next that is opened.
  void wait() {
    descriptor.async_wait(asio::posix::stream_descriptor::wait_read,
                          [this, weak = std::weak_ptr(on_readable)](std::error_code error) {
                            const auto callback = weak.lock();
                            if (!callback) return;
                            error || os::is_readable(descriptor.native_handle()) ? (*callback)() : wait();
                          });
  }

  asio::posix::stream_descriptor descriptor;
  std::shared_ptr<Callback> on_readable;
};

Watch::Watch(EventLoop& loop, os::Fd fd, Callback on_readable)
    : parts_(std::make_unique<Parts>(asio::posix::stream_descriptor(loop.context(), fd.release()),
                                     std::make_shared<Callback>(std::move(on_readable)))) {
  parts_->wait();
}

Watch::~Watch() = default;

// Asio's own acceptor cannot ask for close-on-exec, and is tied to one kind of address.
struct Acceptor::Parts : std::enable_shared_from_this<Parts> {
  Parts(EventLoop& loop, os::Fd fd, std::function<void(os::Fd)> handler)
      : listener(loop.context(), fd.release()), pause(loop), on_connection(std::move(handler)) {
    listener.non_blocking(true);
  }

  void accept_all() {
    // A flood that is let in at once makes all its handshakes late together, and holds up those who are already in.
    constexpr int kMostInOneTurn = 16;
    for (int count = 1;; ++count) {
      os::Fd socket{::accept4(listener.native_handle(), nullptr, nullptr, SOCK_CLOEXEC)};
      if (!socket) break;
      on_connection(std::move(socket));
      if (count < kMostInOneTurn) continue;
      pause.set(Duration{0}, [this] { accept_all(); });
      return;
    }
    if (errno != EAGAIN) {
      // Out of descriptors, most likely. The callers wait in the backlog.
      pause.set(std::chrono::milliseconds{100}, [this] { accept_all(); });
      return;
    }
    listener.async_wait(asio::posix::stream_descriptor::wait_read,
                        [weak = weak_from_this()](std::error_code /*error*/) {
                          if (const auto self = weak.lock()) self->accept_all();
                        });
  }

  asio::posix::stream_descriptor listener;
  Timer pause;
  std::function<void(os::Fd)> on_connection;
};

Acceptor::Acceptor(EventLoop& loop, os::Fd listener, std::function<void(os::Fd socket)> on_connection)
    : parts_(std::make_shared<Parts>(loop, std::move(listener), std::move(on_connection))) {
  parts_->pause.set(Duration{0}, [parts = parts_.get()] { parts->accept_all(); });
}

Acceptor::~Acceptor() = default;

}  // namespace slipway::net
