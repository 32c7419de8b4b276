#include "store/location.hpp"

#include <fmt/core.h>

#include <cctype>
#include <utility>

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "os/text_files.hpp"

namespace slipway::store {
namespace {

constexpr std::size_t kMaxPasswordBytes = 4096;

// It quotes none of the text, which may hold a password.
Failure bad_url(std::string_view why) {
  return fail(Errc::invalid_input, fmt::format("the store's URL {}", why),
              "write postgresql://USER@HOST:PORT/DATABASE or mariadb://USER@HOST:PORT/DATABASE");
}

// Removes the separator and what follows it from the text, and returns the latter.
std::string_view take_after(std::string_view& text, char separator) {
  const std::size_t position = text.find(separator);
  if (position == std::string_view::npos) return {};
  return std::exchange(text, text.substr(0, position)).substr(position + 1);
}

Result<> unescape_into(std::string& plain, std::string_view text) {
  plain.clear();
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      plain += text[i];
      continue;
    }
    const std::string_view digits = text.substr(i + 1, 2);
    unsigned char byte = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), byte, 16);
    if (end - digits.begin() != 2 || byte == 0)
      return bad_url("has a '%' without a character's code; write %25 for it");
    plain += static_cast<char>(byte);
    i += 2;
  }
  return {};
}

std::string escaped(std::string_view text, std::string_view also_plain = "") {
  std::string safe;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("-._~").contains(c) || also_plain.contains(c);
    safe += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return safe;
}

Result<BackEnd> back_end_of(std::string_view scheme) {
  const std::string name = to_lower(scheme);
  if (name == "postgresql" || name == "postgres") return BackEnd::postgres;
  if (name == "mariadb" || name == "mysql") return BackEnd::mariadb;
  return bad_url("begins with none of postgresql://, mariadb:// and mysql://");
}

Result<> read_parameters(Location& location, std::string_view query) {
  for (std::string_view key : split(query, '&')) {
    if (key.empty()) continue;
    const std::string_view value = take_after(key, '=');
    if (key == "password") {
      TRY(unescape_into(location.password, value));
    } else if (key == "password_file") {
      TRY(unescape_into(location.password_file, value));
    } else {
      TRY(unescape_into(location.parameters[std::string(key)], value));
    }
  }
  return {};
}

// By keys in lower case. A '#' begins a comment, unless a backslash comes before it.
std::map<std::string, std::string> settings_in(std::string_view text) {
  std::map<std::string, std::string> settings;
  for (const std::string_view line : split(text, '\n')) {
    std::string kept;
    for (std::size_t i = 0; i < line.size() && line[i] != '#'; ++i) {
      kept += line.substr(i).starts_with("\\#") ? line[++i] : line[i];
    }
    std::string_view key = kept;
    std::string_view value = trim(take_after(key, '='));
    if (value.size() >= 2 && value.starts_with('"') && value.ends_with('"')) value = value.substr(1, value.size() - 2);
    settings[to_lower(trim(key))] = value;
  }
  return settings;
}

}  // namespace

Result<Location> Location::from_url(std::string_view url) {
  const std::size_t scheme_end = url.find("://");
  const auto back_end = back_end_of(scheme_end == std::string_view::npos ? "" : url.substr(0, scheme_end));
  TRY(back_end);
  Location location{.back_end = *back_end};

  std::string_view hosts = url.substr(scheme_end + 3);
  const std::string_view query = take_after(hosts, '?');
  const std::string_view database = take_after(hosts, '/');
  if (database.contains('@')) return bad_url("has a '/' before its '@'; in a password, write %2F for it");
  if (database.empty()) return bad_url("names no database");
  if (const std::size_t at = hosts.rfind('@'); at != std::string_view::npos) {
    std::string_view user = std::exchange(hosts, hosts.substr(at + 1)).substr(0, at);
    TRY(unescape_into(location.password, take_after(user, ':')));
    TRY(unescape_into(location.user, user));
  }
  location.hosts = hosts;
  TRY(unescape_into(location.database, database));
  TRY(read_parameters(location, query));
  return location;
}

Result<Location> Location::from_slurmdbd_conf(std::string_view text) {
  auto settings = settings_in(plain_text(text));
  if (!equals_ignoring_case(settings["storagetype"], "accounting_storage/mysql")) {
    return fail(Errc::invalid_input, "it has no line StorageType=accounting_storage/mysql",
                "name slurmdbd.conf, or give the database's URL");
  }
  const auto or_else = [&](const char* key, const char* usual) {
    return settings[key].empty() ? usual : settings[key];
  };
  Location location{.back_end = BackEnd::mariadb,
                    .user = settings["storageuser"],
                    .hosts = or_else("storagehost", "localhost") + ":" + or_else("storageport", "3306"),
                    .database = or_else("storageloc", "slurm_acct_db"),
                    .password = settings["storagepass"]};
  for (std::string_view key : split(settings["storageparameters"], ',')) {
    const std::string_view value = take_after(key, '=');
    if (!key.empty()) location.parameters[to_lower(trim(key))] = trim(value);
  }
  return location;
}

std::string Location::url() const {
  std::string text = back_end == BackEnd::postgres ? "postgresql://" : "mariadb://";
  if (!user.empty()) text += escaped(user) + "@";
  text += hosts + "/" + escaped(database);
  for (char separator = '?'; const auto& [key, value] : parameters) {
    text += fmt::format("{}{}={}", std::exchange(separator, '&'), key, escaped(value, "/"));
  }
  return text;
}

std::string Location::shown() const {
  if (!is_server()) return path;
  Location discreet = *this;
  std::erase_if(discreet.parameters, [](const auto& parameter) { return parameter.first.contains("password"); });
  return discreet.url();
}

Result<std::string> Location::current_password() const {
  if (password_file.empty()) return password;
  auto text = os::read_secret_file(password_file, kMaxPasswordBytes);
  if (!text) return fail(Errc::invalid_input, "the store's password: " + text.error().problem);
  return text;
}

}  // namespace slipway::store
