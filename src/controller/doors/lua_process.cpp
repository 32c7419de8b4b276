#include "controller/doors/lua_process.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <utility>

#include "os/files.hpp"
#include "os/frames.hpp"
#include "os/host.hpp"
#include "os/process.hpp"
#include "wire/calls.hpp"

namespace slipway::controller {
namespace {

// Besides the script's own time, for the program to start on a busy machine.
constexpr Seconds kStartingTime{5};

struct Child {
  pid_t pid = 0;
  os::Fd socket;
};

Result<Child> start_child() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return fail_errno("cannot run job_submit.lua");
  }
  os::Fd ours(ends[0]);
  const os::Fd theirs(ends[1]);
  const auto pid =
      os::spawn({.arguments = {os::program_directory() + "/slipway-lua", "serve"}, .passed = theirs.get()});
  TRY(pid);
  return Child{*pid, std::move(ours)};
}

wire::Ruling read_ruling(std::string_view bytes) {
  auto ruling = wire::decode<wire::Ruling>(bytes);
  return ruling ? *std::move(ruling) : wire::Ruling{ruling.error()};
}

}  // namespace

void LuaProcess::ask(const Briefing& briefing, wire::SiteQuestion question, Duration limit, Answered answered) {
  std::string message = wire::encode(wire::ToSite(std::move(question)));
  if (const Result<> started = start(); !started) {
    answered_ = std::move(answered);
    timer_.set({}, [this, started] { give_up(started.error().problem); });
  } else if (briefing_ == briefing) {
    send(message, limit, std::move(answered));
  } else {
    briefing_ = briefing;
    send(wire::encode(wire::ToSite(*briefing)), limit + kStartingTime,
         [this, message = std::move(message), limit, answered = std::move(answered)](wire::Ruling loaded) {
           if (loaded.refusal) {
             answered(std::move(loaded));
           } else {
             send(message, limit, answered);
           }
         });
  }
}

Result<> LuaProcess::start() {
  if (channel_) return {};
  auto child = start_child();
  TRY(child);
  pid_ = child->pid;
  channel_ = net::unix_channel(*loop_, std::move(child->socket));
  channel_->start(wire::kMaxCallBytes,
                  {.on_message = [this](std::string_view bytes) { answer(read_ruling(bytes)); },
                   .on_close = [this](const std::string& why) { give_up("job_submit.lua gave no answer: " + why); }});
  return {};
}

void LuaProcess::send(const std::string& message, Duration limit, Answered answered) {
  answered_ = std::move(answered);
  channel_->send(message);
  timer_.set(limit, [this, limit] {
    if (!is_busy()) return;
    give_up(fmt::format("job_submit.lua took longer than {} s", std::chrono::duration<double>(limit).count()));
  });
}

void LuaProcess::give_up(std::string problem) {
  stop();
  answer({Error{Errc::system, std::move(problem)}});
}

void LuaProcess::answer(wire::Ruling ruling) {
  if (is_busy()) std::exchange(answered_, nullptr)(std::move(ruling));
}

// A process that is stuck on a file system may take long to die, so another thread waits for it.
void LuaProcess::stop() {
  if (!channel_) return;
  channel_.reset();
  briefing_.reset();
  ::kill(-pid_, SIGKILL);
  reaper_->post([pid = pid_] { ::waitpid(pid, nullptr, 0); });
}

Result<> try_out_script(const Settings& settings) {
  const auto child = start_child();
  TRY(child);
  const int socket = child->socket.get();
  const Duration patience = settings.job_submit_timeout + kStartingTime;
  const wire::ToSite briefing = wire::SiteBriefing{settings.job_submit_script, settings.cluster_name};
  const Result<> sent = os::send_frame(socket, wire::encode(briefing), patience);
  const auto answer = sent ? os::receive_frame(socket, wire::kMaxCallBytes, patience) : fail(sent.error());
  ::kill(-child->pid, SIGKILL);
  ::waitpid(child->pid, nullptr, 0);

  if (!answer) return fail(Errc::system, "job_submit.lua did not finish loading: " + answer.error().problem);
  if (const auto refusal = read_ruling(*answer).refusal) return fail(*refusal);
  return {};
}

}  // namespace slipway::controller
