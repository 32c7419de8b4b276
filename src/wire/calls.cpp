#include "wire/calls.hpp"

#include "wire/schema/requests.hpp"

namespace slipway::wire {

void fields(auto& f, Call& call) {
  f(1, call.protocol);
  f(2, call.key);
  f(3, call.request);
}

template <>
inline constexpr bool kComesFromUsers<Call> = true;

WIRE_TYPE(Call);
WIRE_TYPE(Reply);

}  // namespace slipway::wire
