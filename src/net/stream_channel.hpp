// Channel, for any Asio stream. Only this folder's sources include it.
#pragma once

#include "net/asio_settings.hpp"

// Asio comes after its settings.
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

#include <array>
#include <memory>

#include "net/channel.hpp"
#include "os/frames.hpp"

namespace slipway::net {

// Lives for as long as an operation on it is under way.
template <class Stream>
class Pump : public std::enable_shared_from_this<Pump<Stream>> {
 public:
  explicit Pump(Stream stream) : stream_(std::move(stream)), linger_(stream_.get_executor()) {}

  Stream& stream() { return stream_; }
  std::size_t unsent_bytes() const { return waiting_.size() + in_flight_.size(); }

  void start(std::size_t limit, Channel::Handlers handlers) {
    limit_ = limit;
    handlers_ = std::move(handlers);
    read();
  }

  void send(std::string_view message) {
    if (waiting_.size() > kMaxBacklog) {
      overrun_ = true;
      close();
      return;
    }
    os::append_frame(waiting_, message);
    if (std::exchange(writing_, true)) return;
    asio::post(stream_.get_executor(), [self = this->shared_from_this()] { self->write(); });
  }

  void abandon() {
    abandoned_ = true;
    if (!writing_) {
      close();
      return;
    }
    linger_.expires_after(kLingerTime);
    linger_.async_wait([weak = this->weak_from_this()](std::error_code /*error*/) {
      if (const auto self = weak.lock()) self->close();
    });
  }

 private:
  static constexpr std::size_t kMaxBacklog = std::size_t{1} << 30;
  static constexpr std::size_t kSpareCapacity = 1 << 20;
  static constexpr Seconds kLingerTime{60};

  static void trim(std::string& buffer) {
    if (buffer.empty() && buffer.capacity() > kSpareCapacity) buffer.shrink_to_fit();
  }

  void read() {
    stream_.async_read_some(asio::buffer(chunk_),
                            [self = this->shared_from_this()](std::error_code error, std::size_t n) {
                              if (error) {
                                self->fail(self->overrun_ ? "the peer stopped reading" : error.message());
                              } else {
                                self->received_.append(self->chunk_.data(), n);
                                self->deliver();
                              }
                            });
  }

  void deliver() {
    std::string_view rest = received_;
    for (auto length = os::frame_length(rest); length && !abandoned_; length = os::frame_length(rest)) {
      const bool is_whole = rest.size() >= os::kFrameHeaderBytes + *length;
      if (!is_whole && handlers_.on_part) handlers_.on_part(*length);
      if (*length > limit_ && !abandoned_) fail("a message is too large");
      if (!is_whole || abandoned_) break;
      handlers_.on_message(rest.substr(os::kFrameHeaderBytes, *length));
      rest.remove_prefix(os::kFrameHeaderBytes + *length);
    }
    received_.erase(0, received_.size() - rest.size());
    trim(received_);
    if (!abandoned_) read();
  }

  // A failed write is not reported: reading fails too, after the peer's last messages have been delivered.
  void write() {
    in_flight_.clear();
    trim(in_flight_);
    std::swap(in_flight_, waiting_);
    if (in_flight_.empty()) {
      writing_ = false;
      if (abandoned_) close();
      return;
    }
    asio::async_write(
        stream_, asio::buffer(in_flight_),
        [self = this->shared_from_this()](std::error_code /*error*/, std::size_t /*n*/) { self->write(); });
  }

  void fail(const std::string& why) {
    close();
    if (!std::exchange(abandoned_, true)) handlers_.on_close(why);
  }

  void close() {
    std::error_code ignored;
    (void)stream_.lowest_layer().close(ignored);
  }

  Stream stream_;
  asio::steady_timer linger_;
  Channel::Handlers handlers_;
  std::size_t limit_ = 0;
  std::array<char, 16384> chunk_;
  std::string received_;
  std::string waiting_;
  std::string in_flight_;
  bool writing_ = false;
  bool abandoned_ = false;
  bool overrun_ = false;
};

template <class Stream>
class StreamChannel final : public Channel {
 public:
  explicit StreamChannel(std::shared_ptr<Pump<Stream>> pump) : pump_(std::move(pump)) {}
  // NOLINTNEXTLINE(bugprone-exception-escape): Asio's timers throw only when memory has run out
  ~StreamChannel() override { pump_->abandon(); }

  void start(std::size_t limit, Handlers handlers) override { pump_->start(limit, std::move(handlers)); }
  void send(std::string_view message) override { pump_->send(message); }
  std::size_t unsent_bytes() const override { return pump_->unsent_bytes(); }

  std::string local_host() const override {
    std::error_code ignored;
    const auto endpoint = pump_->stream().lowest_layer().local_endpoint(ignored);
    if constexpr (requires { endpoint.address(); }) return endpoint.address().to_string();
    return {};
  }

 private:
  std::shared_ptr<Pump<Stream>> pump_;
};

}  // namespace slipway::net
