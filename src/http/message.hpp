// What an HTTP server's user sees of requests and responses.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace slipway::http {

enum class Status : std::uint16_t {
  ok = 200,
  created = 201,
  no_content = 204,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  request_timeout = 408,
  conflict = 409,
  too_large = 413,
  unsupported_type = 415,
  unprocessable = 422,
  too_many_requests = 429,
  headers_too_large = 431,
  internal_error = 500,
  bad_gateway = 502,
  unavailable = 503,
};

// A path and its query, decoded.
struct Target {
  std::vector<std::string> segments;  // None for "/".
  std::map<std::string, std::string> query;

  // A parameter that is given several times becomes one, with commas.
  static Result<Target> parse(std::string_view text);
};

struct Request {
  std::string method;  // HEAD comes as GET, and its response loses the body.
  Target target;
  std::map<std::string, std::string> headers;  // The names are in lower case.
  std::string body;
  std::string peer;                   // Its IP address.
  std::shared_ptr<const void> claim;  // For the service, which can tell by it how many requests are still about.

  // Empty if it is missing.
  std::string_view header(const std::string& name) const;
};

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Response {
  Status status = Status::ok;
  std::string type;
  std::shared_ptr<const std::string> body;  // Shared, so that many can be sent one text with no copies.
  Headers headers;

  static Response with(std::string_view type, std::string body, Status status = Status::ok);
};

// The way back to one request's client, for the loop's thread. Once that client has gone, nothing has any effect.
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual void respond(Response response) = 0;

  // In place of respond(), for a body that comes a piece at a time. `on_sent` is called when all has gone out.
  virtual void begin(std::string_view type, std::function<void()> on_sent) = 0;
  virtual void write(std::string_view piece) = 0;
  virtual void finish() = 0;
  // Without the mark of a whole body, so that the client knows that something is missing.
  virtual void hang_up() = 0;

  virtual std::size_t unsent_bytes() const = 0;
  virtual bool is_open() const = 0;
};

}  // namespace slipway::http
