#include "os/text_files.hpp"

#include <fmt/core.h>

#include "base/saved_text.hpp"
#include "os/files.hpp"

namespace slipway::os {
namespace {

Failure unfit_file(const std::string& path, const Error& cause) {
  return fail(cause.code, fmt::format("{}: {}", path, cause.problem), cause.remedy);
}

}  // namespace

Result<std::string> read_text_file(const std::string& path, std::size_t limit) {
  const auto bytes = read_file(path, limit);
  TRY(bytes);
  if (const Result<> checked = check_is_text(*bytes); !checked) return unfit_file(path, checked.error());
  return plain_text(*bytes);
}

Result<std::string> read_secret_file(const std::string& path, std::size_t limit) {
  const auto bytes = read_file(path, limit);
  TRY(bytes);
  // A secret of random bytes may hold a null, or begin as UTF-16 does, but hardly both.
  if (is_utf16(*bytes) && bytes->contains('\0')) return unfit_file(path, check_is_text(*bytes).error());
  const std::string_view text = without_byte_order_mark(*bytes);
  return std::string(text.substr(0, text.find_last_not_of("\r\n") + 1));
}

}  // namespace slipway::os
