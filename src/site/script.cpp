#include "site/script.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "os/log.hpp"
#include "site/conventions.hpp"
#include "site/field.hpp"
#include "site/prelude.hpp"
#include "site/records.hpp"

namespace slipway::site {
namespace {

constexpr std::size_t kMemoryCapMib = 256;
constexpr std::size_t kMaxMessages = 200;
constexpr std::size_t kMaxMessageBytes = 4096;

Result<Value> log_line(const Lua& lua) {
  const auto log = lua_toboolean(lua.state(), 2) != 0 ? os::log_error : os::log_info;
  log(fmt::format("lua: {}", lua.text_at(1).substr(0, kMaxMessageBytes)));
  return Value();
}

Result<Value> to_minutes(const Lua& lua) {
  const auto given = lua.value_at(1);
  TRY(given);
  std::string time;
  TRY(write<Text>(*given, time));
  return shown<Minutes>(parse_duration(time));
}

Record variables_of(const std::vector<std::string>& environment) {
  Record variables;
  for (const std::string_view entry : environment) {
    const std::size_t equals = entry.find('=');
    variables.emplace_back(entry.substr(0, equals), std::string(entry.substr(equals + 1)));
  }
  return variables;
}

// Nothing for a job that is not a script in a file.
std::vector<std::string> command_of(const JobSpec& spec) {
  if (spec.origin.command.empty()) return {};
  std::vector<std::string> words{spec.origin.command};
  words.insert(words.end(), spec.arguments.begin(), spec.arguments.end());
  return words;
}

// A script that checks time limits must also see one that is given as a difference.
JobUpdate with_plain_time_limit(JobUpdate update, const Job& job) {
  if (update.time_limit_change && job.time_limit != kUnlimited) {
    update.time_limit = job.time_limit + *update.time_limit_change;
    update.time_limit_change.reset();
  }
  return update;
}

Failure cannot_set(std::string_view what, const Error& error) {
  return fail(error.code, fmt::format("cannot set job_desc.{}: {}", what, error.problem));
}

}  // namespace

Result<> Script::brief(wire::SiteBriefing briefing) {
  if (briefing.script != briefing_.script) lua_.reset();
  briefing_ = std::move(briefing);
  partitions_.resize(briefing_.partitions.size());
  std::ranges::transform(briefing_.partitions, partitions_.begin(), partition_record);
  return load();
}

Result<> Script::load() {
  if (lua_) return {};
  Lua& lua = lua_.emplace(kMemoryCapMib << 20);
  INVARIANT(lua.compile(kPrelude, kPreludeName));
  Result<> loaded = lua.compile(briefing_.script, "job_submit.lua");
  if (loaded) {
    Record slurm = constants();
    slurm.emplace_back("CLUSTER_NAME", briefing_.cluster);
    lua.push(slurm);
    lua.push([this] { return desc_.get(lua_->text_at(1)); });
    lua.push([this] { return recorded_.get(lua_->text_at(1)); });
    lua.push([this] { return set_field(); });
    lua.push([this] { return set_variable(); });
    lua.push([this] { return say(); });
    lua.push([this] { return log_line(*lua_); });
    lua.push([this] { return to_minutes(*lua_); });
    loaded = call(lua_gettop(lua.state()) - 1);
  }
  if (!loaded) lua_.reset();
  return loaded;
}

Result<> Script::call(int arguments) {
  Result<> called = lua_->call(arguments, 1);
  if (called || !lua_->has_hit_cap()) return called;
  // Its globals may be what fills the memory, so it begins afresh.
  lua_.reset();
  return fail(Errc::too_large, fmt::format("job_submit.lua used more than {} MiB of memory", kMemoryCapMib));
}

wire::Ruling Script::rule_on(wire::SiteQuestion question) {
  if (auto* const job = std::get_if<SubmitJob>(&question.request)) {
    desc_ = {.job = std::move(*job)};
    desc_.job.spec.admin_comment.clear();
  } else {
    const auto& [changed, update] = std::get<wire::Modification>(question.request);
    desc_ = {.update = with_plain_time_limit(update, changed)};
    recorded_ = {.job = {.spec = *changed.spec, .dependencies = changed.dependencies, .begin = changed.begin}};
  }
  messages_.clear();
  if (const Result<> allowed = consult(question); !allowed) return {allowed.error(), messages_};
  desc_.settle();
  return {std::nullopt, messages_, std::move(desc_.job), desc_.update.value_or(JobUpdate()), desc_.by_site};
}

Result<> Script::consult(const wire::SiteQuestion& question) {
  TRY(load());
  lua_State* const stack = lua_->state();
  lua_settop(stack, 1);
  lua_pushvalue(stack, 1);
  push_arguments(question);
  TRY(call(lua_gettop(stack) - 2));

  // As in Slurm, whatever is not a number is success.
  const double code = lua_tonumber(stack, -1);
  if (code == 0) return {};
  return fail(Errc::refused_by_site, code_text(std::abs(code) < INT32_MAX ? static_cast<int>(code) : -1));
}

void Script::push_arguments(const wire::SiteQuestion& question) {
  Lua& lua = *lua_;
  lua.push(fixed_fields(question));
  lua.push(variables_of(desc_.job.environment));

  lua_newtable(lua.state());
  for (lua_Integer position = 0; const std::string& word : command_of(desc_.job.spec)) {
    lua.push(Value(word));
    lua_rawseti(lua.state(), -2, ++position);
  }

  lua_newtable(lua.state());
  for (std::size_t i = 0; i < partitions_.size(); ++i) {
    const Partition& partition = briefing_.partitions[i].settings;
    if (!contains(question.partitions, partition.name)) continue;
    lua.push(partitions_[i]);
    lua_setfield(lua.state(), -2, partition.name.c_str());
  }

  lua_newtable(lua.state());
  for (const Reservation& reservation : question.reservations) {
    lua.push(reservation_record(reservation));
    lua_setfield(lua.state(), -2, reservation.name.c_str());
  }

  if (const auto* const modification = std::get_if<wire::Modification>(&question.request)) {
    lua.push(job_record(modification->job));
  }
}

Result<Value> Script::set_field() {
  const std::string_view name = lua_->text_at(1);
  const auto value = lua_->value_at(2);
  const Result<> set = value ? desc_.set(name, *value) : fail(value.error());
  if (!set) return cannot_set(name, set.error());
  return Value();
}

// Gives the value as the job will have it.
Result<Value> Script::set_variable() {
  const std::string name(lua_->text_at(1));
  const auto value = lua_->value_at(2);
  if (!value) return cannot_set("environment." + name, value.error());
  if (name.empty() || name.contains('=') || name.contains('\0')) {
    return cannot_set("environment." + name, {.problem = "that is not the name of a variable"});
  }

  std::vector<std::string>& environment = desc_.job.environment;
  std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(name + '='); });
  if (*value == Value()) return Value();
  std::string content;
  TRY(write<Text>(*value, content));
  environment.push_back(fmt::format("{}={}", name, content));
  return content;
}

Result<Value> Script::say() {
  for (const std::string& line : split_list(lua_->text_at(1), '\n')) {
    if (messages_.size() < kMaxMessages) messages_.push_back(line.substr(0, kMaxMessageBytes));
  }
  return Value();
}

}  // namespace slipway::site
