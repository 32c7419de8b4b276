#include "net/voucher.hpp"

#include <fmt/core.h>
#include <munge.h>
#include <openssl/crypto.h>

#include <cstdlib>

#include "base/text.hpp"
#include "net/certificates.hpp"
#include "os/shared_library.hpp"
#include "os/text_files.hpp"
#include "os/users.hpp"

namespace slipway::net {
namespace {

// A proof can be tried against guesses at leisure.
constexpr std::size_t kShortestSecret = 32;
constexpr std::size_t kLongestSecret = 4096;

class SharedSecret final : public Voucher {
 public:
  explicit SharedSecret(std::string_view secret) : secret_(secret) {}

  Result<std::string> vouch_for(const std::string& statement) const override { return seal(statement); }

  Result<> check(const std::string& proof, const std::string& statement) const override {
    const std::string expected = seal(statement);
    if (proof.size() == expected.size() && CRYPTO_memcmp(proof.data(), expected.data(), proof.size()) == 0) return {};
    return fail(Errc::permission_denied, "the secrets of this host and the controller differ",
                "give both the same --secret-file");
  }

 private:
  std::string seal(const std::string& statement) const { return seal_of(statement, secret_).hex(); }

  std::string secret_;
};

struct Libmunge {
  decltype(&munge_ctx_create) create_context;
  decltype(&munge_ctx_destroy) destroy_context;
  decltype(&munge_ctx_set) set_option;
  decltype(&munge_ctx_strerror) error_message;
  decltype(&munge_encode) encode;
  decltype(&munge_decode) decode;
};

Result<Libmunge> load_libmunge() {
  os::SharedLibrary library("libmunge.so.2", "libmunge2");
  Libmunge munge{};
  library.find(munge.create_context, "munge_ctx_create");
  library.find(munge.destroy_context, "munge_ctx_destroy");
  library.find(munge.set_option, "munge_ctx_set");
  library.find(munge.error_message, "munge_ctx_strerror");
  library.find(munge.encode, "munge_encode");
  library.find(munge.decode, "munge_decode");
  TRY(library.check());
  return munge;
}

class Munge final : public Voucher {
 public:
  Munge(const Libmunge& munge, std::string socket, std::vector<Uid> trusted)
      : munge_(&munge), socket_(std::move(socket)), trusted_(std::move(trusted)) {}

  Result<std::string> vouch_for(const std::string& statement) const override {
    const Context context = new_context();
    char* credential = nullptr;
    const munge_err_t status =
        munge_->encode(&credential, context.get(), statement.data(), static_cast<int>(statement.size()));
    const Allocated owner(credential, std::free);
    if (status != EMUNGE_SUCCESS) return failure(context, status);
    return credential;
  }

  Result<> check(const std::string& proof, const std::string& statement) const override {
    const Context context = new_context();
    void* payload = nullptr;
    int length = 0;
    uid_t maker = 0;
    const munge_err_t status = munge_->decode(proof.c_str(), context.get(), &payload, &length, &maker, nullptr);
    const Allocated owner(payload, std::free);
    if (status != EMUNGE_SUCCESS) return failure(context, status);
    if (std::string_view(static_cast<const char*>(payload), length) != statement) {
      return fail(Errc::permission_denied, "the MUNGE credential was made for something else");
    }
    if (Uid{maker} == Uid::root || contains(trusted_, Uid{maker})) return {};
    return fail(Errc::permission_denied,
                fmt::format("the MUNGE credential is that of {}, an ordinary user", os::user_name(Uid{maker})),
                "run the agent as root, and the controller as root, slipway or slurm");
  }

 private:
  using Context = std::unique_ptr<munge_ctx, decltype(&munge_ctx_destroy)>;
  using Allocated = std::unique_ptr<void, void (*)(void*)>;

  Context new_context() const {
    Context context(munge_->create_context(), munge_->destroy_context);
    if (!socket_.empty()) munge_->set_option(context.get(), MUNGE_OPT_SOCKET, socket_.c_str());
    return context;
  }

  Failure failure(const Context& context, munge_err_t status) const {
    const char* const message = munge_->error_message(context.get());
    const std::string problem = fmt::format("MUNGE: {}", message ? message : "it failed");
    if (status == EMUNGE_SOCKET || status == EMUNGE_TIMEOUT) return fail(Errc::unreachable, problem);
    return fail(Errc::permission_denied, problem, "both hosts need the same munge.key, and clocks that agree");
  }

  const Libmunge* munge_;
  std::string socket_;
  std::vector<Uid> trusted_;
};

}  // namespace

Result<std::shared_ptr<const Voucher>> shared_secret_voucher(const std::string& file) {
  const auto text = os::read_secret_file(file, kLongestSecret);
  TRY(text);
  if (trim(*text).size() >= kShortestSecret) return std::make_shared<SharedSecret>(trim(*text));
  return fail(Errc::invalid_input, fmt::format("the secret in {} has fewer than {} characters", file, kShortestSecret),
              "make one with 'openssl rand -hex 32'");
}

Result<std::shared_ptr<const Voucher>> munge_voucher(std::string socket, std::vector<Uid> trusted) {
  static const Result<Libmunge> munge = load_libmunge();
  TRY(munge);
  return std::make_shared<Munge>(*munge, std::move(socket), std::move(trusted));
}

std::string statement_of_host(const std::string& name, const std::string& public_key) {
  return fmt::format("slipway host\n{}\n{}", public_key, name);
}

std::string statement_of_controller(const std::string& authority, const std::string& public_key) {
  return fmt::format("slipway controller\n{}\n{}", public_key, authority);
}

}  // namespace slipway::net
