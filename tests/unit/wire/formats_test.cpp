// The messages in tests/formats have every field of their version set. This build must keep all of each.
#include <gtest/gtest.h>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>

#include <filesystem>
#include <fstream>
#include <map>

#include "model/run_start.hpp"
#include "model/task_stream.hpp"
#include "wire/calls.hpp"
#include "wire/link.hpp"
#include "wire/site.hpp"
#include "wire/streams.hpp"

namespace slipway::wire {
namespace {

template <class Value>
Result<std::string> recode(std::string_view bytes) {
  const auto value = decode<Value>(bytes);
  TRY(value);
  return encode(*value);
}

#define RECODER(Value) {#Value, recode<Value>}
const std::map<std::string, Result<std::string> (*)(std::string_view)> kRecoders{
    RECODER(AccessToken),   RECODER(Accounts),       RECODER(BetweenAgents),
    RECODER(Call),          RECODER(Charge),         RECODER(ConfigText),
    RECODER(Event),         RECODER(FromTasks),      RECODER(Greeting),
    RECODER(Job),           RECODER(JobSpec),        RECODER(LoginOffer),
    RECODER(Member),        RECODER(NodeStatus),     RECODER(OpenStream),
    RECODER(Reply),         RECODER(Reservation),    RECODER(Ruling),
    RECODER(ShepherdOrder), RECODER(ShepherdRecord), RECODER(Step),
    RECODER(ToAgent),       RECODER(ToController),   RECODER(ToLogin),
    RECODER(ToSite),        RECODER(ToStep),         RECODER(ToTasks),
    RECODER(TresList),      RECODER(UsageRecord),    RECODER(std::vector<std::string>),
};

// Whether `later` has every field of `earlier`, at any depth. It may have others.
bool keeps_all_of(std::string_view earlier, std::string_view later) try {  // NOLINT(misc-no-recursion)
  if (earlier == later) return true;
  protozero::pbf_reader found(later.data(), later.size());
  for (protozero::pbf_reader wanted(earlier.data(), earlier.size()); wanted.next();) {
    if (!found.next(wanted.tag()) || found.wire_type() != wanted.wire_type()) return false;
    const bool is_kept =
        wanted.wire_type() == protozero::pbf_wire_type::length_delimited
            ? keeps_all_of(wanted.get_string(), found.get_string())
            : wanted.wire_type() == protozero::pbf_wire_type::varint && wanted.get_uint64() == found.get_uint64();
    if (!is_kept) return false;
  }
  return true;
} catch (const protozero::exception&) {
  return false;
}

std::string from_hex(const std::string& digits) {
  std::string bytes;
  for (std::size_t at = 0; at < digits.size(); at += 2) {
    bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
  }
  return bytes;
}

TEST(Formats, AFieldMayBeAddedButNotLostOrChanged) {
  const std::string earlier = from_hex("0a020807");
  EXPECT_TRUE(keeps_all_of(earlier, from_hex("0a04080710011001")));
  EXPECT_FALSE(keeps_all_of(earlier, from_hex("0a021007")));
  EXPECT_FALSE(keeps_all_of(earlier, from_hex("0a020806")));
}

TEST(Formats, EveryMessageOfEveryVersionIsReadWhole) {
  std::size_t messages = 0;
  for (const auto& version : std::filesystem::directory_iterator(SLIPWAY_FORMATS)) {
    std::ifstream file(version.path() / "messages.txt");
    std::size_t line = 0;
    for (std::string type, digits; file >> type >> digits; ++messages) {
      SCOPED_TRACE(testing::Message() << version.path() << ", line " << ++line << ", a " << type);
      const std::string bytes = from_hex(digits);
      const auto recoded = kRecoders.at(type)(bytes);
      ASSERT_TRUE(recoded) << recoded.error().problem;
      EXPECT_TRUE(keeps_all_of(bytes, *recoded));
    }
  }
  EXPECT_GT(messages, kRecoders.size());
}

}  // namespace
}  // namespace slipway::wire
