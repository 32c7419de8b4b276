#include "cli/common/job_script.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "model/requests.hpp"
#include "os/files.hpp"
#include "os/host.hpp"

namespace slipway::cli {
namespace {

std::string locate(const std::string& path) {
  if (path.contains('/') || os::exists(path)) return path;
  for (const std::string& folder : split_list(os::environment_variable("PATH").value_or(""), ':')) {
    if (std::string candidate = os::absolute_path(path, folder); os::exists(candidate)) return candidate;
  }
  return path;
}

Result<std::string> read_script(const std::string& path) {
  // Opening /dev/stdin afresh fails where it is a socket, or another user's pipe.
  const bool is_stdin = path.empty() || path == "/dev/stdin";
  auto text = is_stdin ? os::read_all(STDIN_FILENO, kMaxScriptBytes) : os::read_file(path, kMaxScriptBytes);
  if (text) return text;
  if (text.error().code == Errc::too_large) {
    return fail(Errc::too_large, fmt::format("Batch script is larger than {} bytes", kMaxScriptBytes),
                "keep data in files of its own, and let the script read them");
  }
  return fail(Errc::invalid_input, fmt::format("Unable to open file {}", path), text.error().problem);
}

}  // namespace

Result<JobScript> read_job_script(const std::string& path) {
  JobScript script{.path = path.empty() ? path : locate(path)};
  const auto text = read_script(script.path);
  TRY(text);
  script.text = clean_script(*text);
  return script;
}

std::string_view text_part(std::string_view script) {
  const std::size_t null = script.find('\0');
  if (null == std::string_view::npos) return script;
  const std::size_t line_end = script.rfind('\n', null);
  return script.substr(0, line_end == std::string_view::npos ? 0 : line_end + 1);
}

bool is_command(std::string_view line) {
  const std::string plain = with_plain_spaces(line);
  return !trim(plain).empty() && !trim(plain).starts_with('#');
}

std::string_view header_of(std::string_view script) {
  std::size_t end = 0;
  while (end < script.size()) {
    const std::string_view line = script.substr(end, script.find('\n', end) - end);
    if (is_command(line)) break;
    end += line.size() + 1;
  }
  return script.substr(0, end);
}

std::string clean_script(std::string_view text) {
  text = without_byte_order_mark(text);
  const std::string_view lines = text_part(text);

  std::string cleaned;
  cleaned.reserve(text.size());
  for (const char letter : lines) {
    while (letter == '\n' && cleaned.ends_with('\r')) {
      cleaned.pop_back();
    }
    cleaned += letter;
  }
  if (!lines.contains('\n')) std::ranges::replace(cleaned, '\r', '\n');
  if (cleaned.ends_with('\r')) cleaned.back() = '\n';
  const std::string_view header = header_of(cleaned);
  cleaned.replace(0, header.size(), with_plain_spaces(header));
  return cleaned.append(text.substr(lines.size()));
}

}  // namespace slipway::cli
