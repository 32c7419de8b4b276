#include "http/connection.hpp"

#include <asio/write.hpp>
#include <fmt/core.h>

#include "base/text.hpp"

namespace slipway::http {
namespace {

// For a request's head, for its body, and for each write.
constexpr Seconds kClientPatience{60};

}  // namespace

void Connection::start(asio::ssl::context* tls) {
  if (tls == nullptr) {
    await_request();
    return;
  }
  be_patient();
  tls_.emplace(socket_, *tls);
  tls_->async_handshake(asio::ssl::stream_base::server, [self = shared_from_this()](std::error_code error) {
    error || !self->is_open() ? self->hang_up() : self->await_request();
  });
}

void Connection::be_patient() {
  timeout_.set(kClientPatience, [this] {
    if (phase_ == Phase::reading && reader_ && reader_->has_begun()) {
      refuse({Status::request_timeout, fmt::format("the request took over {} seconds", kClientPatience.count())});
    } else {
      hang_up();
    }
  });
}

void Connection::await_request() {
  phase_ = Phase::reading;
  reader_.emplace();
  be_patient();
  parse();
}

// After the last request all input is dropped. Reading on tells when the client goes, and keeps the kernel from
// answering the rest of an upload with a reset, which would cost the client our refusal.
void Connection::receive() {
  if (std::exchange(is_receiving_, true)) return;
  const auto on_read = [self = shared_from_this()](std::error_code error, std::size_t count) {
    self->is_receiving_ = false;
    if (error) {
      self->hang_up();
    } else if (self->phase_ == Phase::reading) {
      self->input_.append(self->chunk_.data(), count);
      self->parse();
    } else {
      self->receive();
    }
  };
  tls_ ? tls_->async_read_some(asio::buffer(chunk_), on_read) : socket_.async_read_some(asio::buffer(chunk_), on_read);
}

void Connection::parse() {
  using enum RequestReader::Progress;
  auto progress = reader_->read(input_);
  if (progress == head) {
    const auto fault = admit_body();
    progress = fault ? std::unexpected(*fault) : reader_->read(input_);
  }
  if (!progress) {
    refuse(progress.error());
  } else if (*progress == more) {
    receive();
  } else {
    phase_ = Phase::answering;
    timeout_.cancel();
    service_->serve(std::move(reader_->request()), shared_from_this());
  }
}

std::optional<Fault> Connection::admit_body() {
  Request& request = reader_->request();
  std::error_code ignored;
  request.peer = socket_.remote_endpoint(ignored).address().to_string();
  const auto limit = service_->body_limit(request);
  if (!limit) return Fault{Status::too_many_requests, "too many of your large requests are under way"};
  if (auto fault = reader_->limit_body(*limit)) return fault;
  if (equals_ignoring_case(request.header("expect"), "100-continue")) send("HTTP/1.1 100 Continue\r\n\r\n");
  be_patient();
  return std::nullopt;
}

void Connection::refuse(const Fault& fault) {
  phase_ = Phase::answering;
  reader_.reset();
  respond(service_->refusal(fault.status, fault.cause));
}

void Connection::send_head(Status status, Headers headers, bool is_last) {
  headers.insert(headers.end(), service_->always.begin(), service_->always.end());
  if (is_last) headers.emplace_back("Connection", "close");
  send(head_of(status, headers));
}

void Connection::respond(Response response) {
  if (phase_ != Phase::answering) return;
  if (response.body) {
    response.headers.emplace_back("Content-Type", response.type);
    response.headers.emplace_back("Content-Length", std::to_string(response.body->size()));
  }
  const bool is_last = !reader_ || !reader_->keeps_alive();
  send_head(response.status, std::move(response.headers), is_last);
  if (response.body && !(reader_ && reader_->wants_only_head())) send(std::move(response.body));
  if (is_last) {
    phase_ = Phase::closing;
  } else {
    on_sent_ = [this] { await_request(); };
  }
}

void Connection::begin(std::string_view type, std::function<void()> on_sent) {
  if (phase_ != Phase::answering) return;
  // The last is for proxies that would otherwise wait for the end.
  Headers headers{{"Content-Type", std::string(type)}, {"X-Accel-Buffering", "no"}};
  if (reader_->takes_chunks()) headers.emplace_back("Transfer-Encoding", "chunked");
  send_head(Status::ok, std::move(headers), true);
  phase_ = reader_->wants_only_head() ? Phase::closing : Phase::streaming;
  on_sent_ = std::move(on_sent);
  receive();
}

void Connection::write(std::string_view piece) {
  if (phase_ != Phase::streaming || piece.empty()) return;
  send(reader_->takes_chunks() ? fmt::format("{:x}\r\n{}\r\n", piece.size(), piece) : std::string(piece));
}

void Connection::finish() {
  if (phase_ != Phase::streaming) return;
  phase_ = Phase::closing;
  send(reader_->takes_chunks() ? "0\r\n\r\n" : "");
}

void Connection::hang_up() {
  phase_ = Phase::closed;
  timeout_.cancel();
  std::error_code ignored;
  (void)socket_.close(ignored);
}

void Connection::send(std::string bytes) {
  send(std::make_shared<const std::string>(std::move(bytes)));
}

void Connection::send(std::shared_ptr<const std::string> bytes) {
  unsent_bytes_ += bytes->size();
  output_.push_back(std::move(bytes));
  if (output_.size() == 1) send_next();
}

void Connection::send_next() {
  be_patient();
  const auto on_written = [self = shared_from_this()](std::error_code error, std::size_t count) {
    self->unsent_bytes_ -= count;
    self->output_.pop_front();
    if (error) {
      self->hang_up();
    } else {
      self->output_.empty() ? self->on_all_sent() : self->send_next();
    }
  };
  const auto bytes = asio::buffer(*output_.front());
  tls_ ? asio::async_write(*tls_, bytes, on_written) : asio::async_write(socket_, bytes, on_written);
}

void Connection::on_all_sent() {
  if (phase_ == Phase::closing) {
    std::error_code ignored;
    (void)socket_.shutdown(asio::socket_base::shutdown_send, ignored);
    receive();
  } else if (phase_ == Phase::answering || phase_ == Phase::streaming) {
    timeout_.cancel();
    const auto callback = phase_ == Phase::answering ? std::exchange(on_sent_, {}) : on_sent_;
    if (callback) callback();
  }
}

}  // namespace slipway::http
