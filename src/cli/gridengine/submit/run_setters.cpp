// The options about how a job is started and reported on.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "cli/common/job_origin.hpp"
#include "cli/gridengine/submit/names.hpp"
#include "cli/gridengine/submit/paths.hpp"
#include "cli/gridengine/submit/refusal.hpp"
#include "cli/gridengine/submit/setters.hpp"
#include "cli/gridengine/syntax/values.hpp"
#include "model/bounds.hpp"
#include "os/host.hpp"

namespace slipway::cli::gridengine::setters {
namespace {

Result<> set_path_list(std::string& paths, std::string_view value, std::string_view what, std::string_view option) {
  if (split_list(value).empty()) return wrong_list(what, value, option);
  TRY(check_path_list(value));
  paths = value;
  return {};
}

// A name on its own has an empty value.
Result<std::vector<NamedValue>> parse_context(std::string_view list, std::string_view option) {
  std::vector<NamedValue> entries;
  for (const std::string& item : split_list(list)) {
    const std::size_t equals = std::min(item.find('='), item.size());
    entries.push_back({item.substr(0, equals), item.substr(std::min(equals + 1, item.size()))});
  }
  if (!entries.empty() && std::ranges::none_of(entries, &std::string::empty, &NamedValue::name)) return entries;
  return fail(Errc::invalid_input, fmt::format("Wrong context list format -{} \"{}\"", option, list));
}

Result<> merge_context(Draft& draft, std::string_view list, std::string_view option) {
  const auto entries = parse_context(list, option);
  TRY(entries);
  return merge_by_name(draft.grid().context, *entries, "context variables");
}

}  // namespace

Result<> name(Draft& draft, std::string_view value) {
  if (value.contains('/')) return fail(Errc::unsupported, "argument to -N option must not contain /");
  if (value.empty()) return check_job_name(value);
  draft.spec().name = value;
  return {};
}

Result<> label(Draft& draft, std::string_view value) {
  TRY(check_label(value));
  draft.grid().label = value;
  return {};
}

// Empty for this process's own.
Result<> directory(Draft& draft, std::string_view value) {
  auto path = resolve_directory(value);
  if (!path) return reject(path.error().problem);
  draft.spec().directory = *std::move(path);
  draft.grid().has_directory = true;
  return {};
}

Result<> input(Draft& draft, std::string_view value) {
  return set_path_list(draft.spec().files.input, value, "stdin path", "i");
}

Result<> output(Draft& draft, std::string_view value) {
  return set_path_list(draft.spec().files.output, value, "stdout path", "o");
}

Result<> error(Draft& draft, std::string_view value) {
  return set_path_list(draft.spec().files.error, value, "stderr path", "e");
}

Result<> shell(Draft& draft, std::string_view value) {
  return set_path_list(draft.grid().shell, value, "shell", "S");
}

Result<> variables(Draft& draft, std::string_view value) {
  std::vector<std::string> items = split_variable_list(value);
  std::erase(items, "");
  if (items.empty() || std::ranges::any_of(items, [](const std::string& item) { return item.starts_with('='); })) {
    return fail(Errc::invalid_input,
                fmt::format("Wrong variable list format -v \"{}\" or environment variable not set", value));
  }
  for (std::string& item : items) {
    if (!item.contains('=')) item += '=' + os::environment_variable(item.c_str()).value_or("");
    draft.variable_bytes += item.size() + 1;
    TRY(check_count("an environment", draft.variable_bytes, kMaxEnvironmentBytes, "bytes"));
    draft.request.environment.push_back(std::move(item));
  }
  return {};
}

// They add up, but n clears them.
Result<> mail_events(Draft& draft, std::string_view value) {
  if (value.empty() || value.find_first_not_of("beasn") != std::string_view::npos) {
    return wrong_list("mail options", value, "m");
  }
  std::vector<MailEvent>& events = draft.spec().mail.events;
  for (const auto& [letter, event] : kMailLetters) {
    if (value.contains(letter) && !contains(events, event)) events.push_back(event);
  }
  if (value.contains('n')) events.clear();
  return {};
}

Result<> mail_recipients(Draft& draft, std::string_view value) {
  const auto addresses = split_items(value);
  if (addresses.empty()) return wrong_list("mail", value, "M");
  draft.spec().mail.recipient = join(addresses, ",");
  return {};
}

Result<> add_context(Draft& draft, std::string_view value) {
  return merge_context(draft, value, "ac");
}

Result<> drop_context(Draft& draft, std::string_view value) {
  const auto entries = parse_context(value, "dc");
  TRY(entries);
  for (const NamedValue& dropped : *entries) {
    std::erase_if(draft.grid().context, [&](const NamedValue& entry) { return entry.name == dropped.name; });
  }
  return {};
}

Result<> replace_context(Draft& draft, std::string_view value) {
  draft.grid().context.clear();
  return merge_context(draft, value, "sc");
}

}  // namespace slipway::cli::gridengine::setters
