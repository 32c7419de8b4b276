// What comes over sockets: frames, the wire format and PMI-1.
#include <sys/socket.h>

#include "base/text.hpp"
#include "os/frames.hpp"
#include "os/host.hpp"
#include "os/resumable_stream.hpp"
#include "pmi/process_manager.hpp"
#include "small_cluster.hpp"
#include "targets.hpp"
#include "wire/calls.hpp"
#include "wire/link.hpp"
#include "wire/packed_job.hpp"
#include "wire/streams.hpp"

namespace slipway::fuzz {
namespace {

// What has been read can be written, and is then read the same.
template <class Message>
void read_and_write(std::string_view bytes) {
  const auto message = wire::decode<Message>(bytes);
  if (!message) return;
  const std::string written = wire::encode(*message);
  const auto again = wire::decode<Message>(written);
  INVARIANT(again && wire::encode(*again) == written);
}

void send_what_fits(const os::Fd& socket, std::string_view bytes) {
  ::send(socket.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

void take_a_turn(const auto& watch) {
  os::Poller poller;
  watch(poller);
  poller.wake_at(os::uptime());
  poller.wait();
}

}  // namespace

void try_requests(std::string_view input) {
  read_and_write<wire::Call>(input);
  list(carry_out(input));
}

// All other messages and records.
void try_replies(std::string_view input) {
  read_and_write<Reply>(input);
  read_and_write<wire::ToController>(input);
  read_and_write<wire::ToAgent>(input);
  read_and_write<wire::BetweenAgents>(input);
  read_and_write<ToTasks>(input);
  read_and_write<FromTasks>(input);
  read_and_write<Job>(input);

  if (const auto packed = wire::JobPacker().pack_record(input)) (*packed)->unpack();
  (void)wire::read_page({{wire::encode(Job{})}, std::string(input)}, [](const Job& /*job*/) {});
}

void try_frames(std::string_view input) {
  std::array<int, 2> ends{};
  INVARIANT(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  const os::Fd peer(ends[0]);
  os::ResumableStream stream;
  stream.attach(os::Fd(ends[1]));
  stream.send("first");
  stream.send("second");

  std::size_t delivered = 0;
  for (const std::string_view half : {input.substr(0, input.size() / 2), input.substr(input.size() / 2)}) {
    send_what_fits(peer, half);
    take_a_turn([&](os::Poller& poller) {
      stream.watch(poller, [&](std::string_view message) { delivered += message.size(); });
    });
  }
  INVARIANT(delivered <= input.size());
}

// What one task says. After a null byte comes what the other node gives to a barrier.
void try_pmi(std::string_view input) {
  const auto parts = split(input, '\0');
  pmi::ProcessManager manager{
      {.shares = {{.node = "a", .ranks = {0}}, {.node = "b", .ranks = {1}}}, .offered = ProcessManagers::pmi},
      {.tell_client = [](const FromTasks& /*message*/) {}}};
  const os::Fd task = manager.set_up(0).value().inherited;
  for (int round = 0; round < 2; ++round) {
    send_what_fits(task, parts.front());
    take_a_turn([&](os::Poller& poller) { manager.watch(poller); });
    manager.gathered({{std::string(parts.back())}});
  }
  manager.task_exited(0, {});
}

}  // namespace slipway::fuzz
