#include <gtest/gtest.h>
#include <sys/eventfd.h>

#include <array>
#include <optional>

#include "net/channel.hpp"

namespace slipway::net {
namespace {

// Both of the first two are ready in one turn. Whichever is heard first closes the other, and opens a third.
TEST(Watch, TakesNoEventOfAClosedDescriptorForItsOwn) {
  EventLoop loop;
  Timer later(loop);
  std::array<std::optional<Watch>, 2> ready;
  std::optional<Watch> quiet;
  bool was_rung = false;

  const auto watch_a_quiet_one = [&] {
    os::Fd bell(::eventfd(0, EFD_CLOEXEC));
    later.set(std::chrono::milliseconds{1}, [&, fd = bell.get()] { was_rung = ::eventfd_write(fd, 1) == 0; });
    quiet.emplace(loop, std::move(bell), [&] { loop.stop(); });
  };
  for (const std::size_t index : {0, 1}) {
    ready.at(index).emplace(loop, os::Fd(::eventfd(1, EFD_CLOEXEC)), [&, index] {
      ready.at(1 - index).reset();
      watch_a_quiet_one();
    });
  }
  loop.run();

  EXPECT_TRUE(was_rung);
}

}  // namespace
}  // namespace slipway::net
