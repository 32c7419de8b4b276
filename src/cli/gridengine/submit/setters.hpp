// What each option does to a draft. A setter's error is Errc::grid_refusal for a Fault::request, Errc::unsupported for
// a Fault::syntax, and otherwise a Fault::value.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/gridengine/submit/draft.hpp"

namespace slipway::cli::gridengine::setters {

constexpr auto kMailLetters = std::to_array<std::pair<char, MailEvent>>(
    {{'a', MailEvent::abort}, {'b', MailEvent::begin}, {'e', MailEvent::end}, {'s', MailEvent::suspend}});

Failure wrong_list(std::string_view what, std::string_view value, std::string_view option);

// An entry takes the place of an earlier one of its name.
Result<> merge_by_name(std::vector<NamedValue>& list, std::span<const NamedValue> later, std::string_view things);

Result<> name(Draft& draft, std::string_view value);
Result<> label(Draft& draft, std::string_view value);
Result<> directory(Draft& draft, std::string_view value);
Result<> input(Draft& draft, std::string_view value);
Result<> output(Draft& draft, std::string_view value);
Result<> error(Draft& draft, std::string_view value);
Result<> shell(Draft& draft, std::string_view value);
Result<> variables(Draft& draft, std::string_view value);
Result<> mail_events(Draft& draft, std::string_view value);
Result<> mail_recipients(Draft& draft, std::string_view value);
Result<> add_context(Draft& draft, std::string_view value);
Result<> drop_context(Draft& draft, std::string_view value);
Result<> replace_context(Draft& draft, std::string_view value);

Result<> resources(Draft& draft, std::string_view value);
Result<> queues(Draft& draft, std::string_view value);
Result<> parallel_environment(Draft& draft, std::string_view value);
Result<> reservation(Draft& draft, std::string_view value);
Result<> priority(Draft& draft, std::string_view value);
Result<> begin(Draft& draft, std::string_view value);
Result<> after_jobs(Draft& draft, std::string_view value);
Result<> after_tasks(Draft& draft, std::string_view value);
Result<> tasks(Draft& draft, std::string_view value);
Result<> throttle(Draft& draft, std::string_view value);
Result<> validation(Draft& draft, std::string_view value);

// These only check the value.
Result<> job_share(Draft& draft, std::string_view value);
Result<> binding(Draft& draft, std::string_view value);
Result<> hold_letters(Draft& draft, std::string_view value);

}  // namespace slipway::cli::gridengine::setters
