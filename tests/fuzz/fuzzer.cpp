// libFuzzer's entry, for the target that $FUZZ_TARGET names.
#include <algorithm>

#include "base/error.hpp"
#include "os/host.hpp"
#include "targets/targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace slipway::fuzz;
  static const auto* const target =
      std::ranges::find(kTargets, slipway::os::environment_variable("FUZZ_TARGET").value_or(""), &Target::name);
  INVARIANT(target != kTargets.end());
  target->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
