// How much one request may hold. docs/limits.md lists these with the other limits.
#pragma once

#include <string>
#include <string_view>

#include "model/requests.hpp"

namespace slipway {

constexpr std::size_t kMaxTextBytes = 4096;
constexpr std::size_t kMaxListEntries = 1000;
constexpr std::size_t kMaxDependencies = 100'000;

// The controller asks this before it acts on a request, so what comes after can trust its sizes, times and enums.
// `bytes` is its size on the wire.
Result<> check_bounds(const Request& request, std::size_t bytes);

// These say "`subject` may have at most ...".
Result<> check_count(std::string_view subject, std::size_t count, std::size_t limit, std::string_view things);
Result<> check_length(std::string_view subject, std::string_view text, std::size_t limit = kMaxTextBytes);

// For a user who asks too much at once. Nothing was done, so it is Errc::unreachable, which commands wait out.
Failure too_many_requests(std::string problem);
bool is_too_many_requests(const Error& error);

}  // namespace slipway
