#include "config/passwords.hpp"

#include <utility>

#include "base/text.hpp"
#include "config/source.hpp"

namespace slipway::config {
namespace {

// Just after the '=' of the first key that names a password.
std::size_t password_start(std::string_view row) {
  for (std::size_t sign = row.find('='); sign != std::string_view::npos; sign = row.find('=', sign + 1)) {
    const std::string before = to_lower(trim(row.substr(0, sign)));
    if (before.ends_with("pass") || before.ends_with("password")) return sign + 1;
  }
  return std::string_view::npos;
}

}  // namespace

std::string without_passwords(std::string_view text) {
  Source source = split_rows(text, "slurm.conf");
  bool goes_on = false;
  for (Row& row : source) {
    const std::size_t start = goes_on ? 0 : password_start(row.text);
    if (start == std::string_view::npos) continue;
    const bool is_sequel = std::exchange(goes_on, trim(row.text.substr(0, comment_start(row.text))).ends_with('\\'));
    row.text = row.text.substr(0, start) + (is_sequel ? "" : "(hidden)");
  }
  return join_rows(source);
}

}  // namespace slipway::config
