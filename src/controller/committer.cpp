#include "controller/committer.hpp"

#include <fmt/core.h>

#include "net/certificates.hpp"
#include "os/disks.hpp"
#include "os/host.hpp"
#include "os/log.hpp"
#include "store/damage.hpp"

namespace slipway::controller {
namespace {

constexpr std::size_t kMostRecentBytes = 2 << 20;
constexpr Duration kStallPause = std::chrono::milliseconds{500};

}  // namespace

void Committer::commit(Batch batch) {
  worker_.post([this, batch = std::move(batch)]() mutable {
    chronicle_.note(batch, os::now());
    attempt(std::move(batch));
  });
}

void Committer::attempt(Batch batch) {
  const Result<> durable = make_durable(batch.writes);
  if (durable) {
    handlers_.on_done(make_known(batch));
    return;
  }
  // Waiting lets the reader go on answering, which it can only once it has had the first batch.
  const Error& error = durable.error();
  if (!handlers_.on_stall || !settings_ || !(store::is_want_of_room(error) || store::is_damage(error))) {
    handlers_.on_done(fail(error));
    return;
  }
  handlers_.on_stall(error);
  os::pause_for(kStallPause);
  worker_.post([this, batch = std::move(batch)]() mutable { attempt(std::move(batch)); });
}

Result<> Committer::make_durable(const store::Writes& writes) {
  if (marks_.cover(writes) || !marks_are_saved_) {
    const Result<> saved = marks_.save(dir_);
    marks_are_saved_ = saved.has_value();
    if (!saved && os::is_full(dir_.controller())) return store::no_room_for(dir_.store());
    TRY(saved);
  }
  return store_.commit(writes);
}

Result<std::vector<Encoded>> Committer::make_known(Batch& batch) {
  if (batch.publication.configuration) settings_ = batch.publication.configuration->settings;
  reader_->publish(std::move(batch.publication));
  for (core::Mail& mail : batch.mail) {
    mailer_.send(std::move(mail), settings_);
  }

  std::vector<Encoded> messages;
  messages.reserve(batch.outgoing.size());
  for (Outgoing& outgoing : batch.outgoing) {
    if (outgoing.launch) {
      auto message = order_for(std::move(*outgoing.launch));
      TRY(message);
      outgoing.encoded.message = *std::move(message);
      outgoing.launch.reset();
    }
    messages.push_back(std::move(outgoing.encoded));
  }
  return messages;
}

// What is left of a damaged script must not run. The node reports the end, and so only that job fails.
Result<std::string> Committer::order_for(Launch launch) {
  const RunId run = launch.run;
  auto message = filled_in(std::move(launch));
  if (message || !store::is_damage(message.error())) return message;
  const Error& error = message.error();
  os::log_error(fmt::format("job {} cannot start: {}; {}", run.job, error.problem, error.remedy), {{"job", run.job}});
  return wire::encode(wire::ToAgent(RunOrder(Terminate{run, EndCause::launch_failed})));
}

Result<std::string> Committer::filled_in(Launch launch) {
  if (recent_bytes_ > kMostRecentBytes) {
    recent_scripts_.clear();
    recent_environments_.clear();
    recent_bytes_ = 0;
  }
  const JobSpec& spec = *launch.job.spec;
  const bool runs_script =
      !launch.run.step && spec.kind == JobKind::batch && launch.node == launch.job.allocation.front().node;
  const bool enters = launch.enters() && launch.purpose == VisitPurpose::enter;
  if (!runs_script && !enters) return wire::encode(wire::ToAgent(std::move(launch)));

  if (runs_script) {
    const auto text = script(spec.script);
    TRY(text);
    launch.script = **text;
  }
  const auto variables = environment(spec.environment);
  TRY(variables);
  wire::ToAgent message(std::move(launch));
  // Only lent, since a copy would cost as much as all the rest.
  std::vector<std::string>& lent = std::get<Launch>(std::get<RunOrder>(message)).environment;
  lent.swap(**variables);
  std::string bytes = wire::encode(message);
  lent.swap(**variables);
  return bytes;
}

Result<const std::string*> Committer::script(Key key) {
  if (const auto recent = recent_scripts_.find(key); recent != recent_scripts_.end()) return &recent->second;
  auto text = payload(key);
  TRY(text);
  return &(recent_scripts_[key] = *std::move(text));
}

Result<std::vector<std::string>*> Committer::environment(Key key) {
  if (const auto recent = recent_environments_.find(key); recent != recent_environments_.end()) return &recent->second;
  const auto bytes = payload(key);
  TRY(bytes);
  auto variables = wire::decode<std::vector<std::string>>(*bytes);
  TRY(variables);
  return &(recent_environments_[key] = *std::move(variables));
}

// SQLite does not notice if a page of a long value is overwritten.
Result<std::string> Committer::payload(Key key) {
  auto stored = store_.payload(key);
  TRY(stored);
  std::string content = std::move(*stored).value_or("");
  if (net::digest_of(content) != key) return store::damaged("the store's copy of its script or environment is damaged");
  recent_bytes_ += sizeof(Key) + content.size();
  return content;
}

}  // namespace slipway::controller
