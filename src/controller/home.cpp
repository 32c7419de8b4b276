#include "controller/home.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/store_name.hpp"
#include "os/text_files.hpp"

namespace slipway::controller {
namespace {

Result<store::Location> read_slurmdbd_conf(const std::string& path) {
  const auto text = os::read_text_file(path, 1 << 20);
  if (!text) {
    return fail(Errc::invalid_input, text.error().problem, "name the store by a URL, a slurmdbd.conf or 'sqlite'");
  }
  auto location = store::Location::from_slurmdbd_conf(*text);
  if (!location) location.error().problem.insert(0, path + ": ");
  return location;
}

}  // namespace

Result<store::Location> locate_store(const os::ClusterDir& dir, const std::optional<std::string>& name) {
  const Result<std::string> chosen = name ? *name : os::remembered_store(dir);
  TRY(chosen);
  if (*chosen == os::kOwnStore) return store::Location::file(dir.store());
  auto location = os::is_store_url(*chosen) ? store::Location::from_url(*chosen) : read_slurmdbd_conf(*chosen);
  if (location && location->password.empty() && location->password_file.empty()) {
    location->password = os::environment_variable(kStorePasswordVariable).value_or("");
    location->password_file = os::environment_variable(kStorePasswordFileVariable).value_or("");
  }
  return location;
}

Result<> remember_store(const os::ClusterDir& dir, const std::string& name) {
  return os::replace_file(dir.store_name(), os::lasting_store_name(name) + "\n", 0600);
}

Result<std::string> controller_id(const os::ClusterDir& dir) {
  const std::string path = dir.controller() + "/id";
  if (!os::exists(path)) TRY(os::replace_file(path, fmt::format("{:016x}\n", os::random_key().low), 0600));
  const auto id = os::read_file(path);
  TRY(id);
  // A folder may be copied to another machine.
  return fmt::format("{}@{}", trim(*id), os::host_name());
}

bool has_had_a_cluster(const os::ClusterDir& dir) {
  return os::exists(dir.local_token()) || os::exists(dir.address());
}

bool belongs_to_another(const os::ClusterDir& dir, const store::Authority& authority) {
  const auto token = net::JoinToken::parse(os::read_file(dir.local_token()).value_or(""));
  return token && token->fingerprint != net::fingerprint_of(authority.certificate).value_or("");
}

Result<> welcome_local_agents(const os::ClusterDir& dir, const Authority& authority, const Address& listening) {
  const auto token = authority.local_token();
  if (token) TRY(os::replace_file(dir.local_token(), *token + "\n", 0600));
  return os::replace_file(dir.address(), listening.to_string() + "\n", 0644);
}

}  // namespace slipway::controller
