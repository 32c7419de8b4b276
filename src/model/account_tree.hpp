// Walks and edits the tree of accounts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/caller.hpp"
#include "model/requests/account.hpp"

namespace slipway {

// What a list of Accounts ascends by.
inline const AssociationKey& key_of(const Association& association) {
  return association.key;
}

template <class Record>
const std::string& key_of(const Record& record) {
  return record.name;
}

// Adds the record to an ascending list, or replaces the one with its key.
template <class Record>
void put(std::vector<Record>& records, Record record) {
  const auto is_before = [&](const Record& other) { return key_of(other) < key_of(record); };
  const auto place = std::ranges::partition_point(records, is_before);
  if (place != records.end() && key_of(*place) == key_of(record)) {
    *place = std::move(record);
  } else {
    records.insert(place, std::move(record));
  }
}

// What turns `before` into `after`.
EditAccounts edit_between(const Accounts& before, const Accounts& after);

// The next revision, with ids for the new records. Nothing is checked, and the edit's lists may be in any order.
Accounts apply_edit(const Accounts& before, const EditAccounts& edit);

// What is relative is a list of "+name" and "-name", which adds to the parent's list of QOS and takes from it.
bool is_relative(std::span<const std::string> qos);
std::string_view without_sign(std::string_view qos);
std::vector<std::string> apply_relative(std::vector<std::string> qos, std::span<const std::string> relative);

// Whether `account` is `top` or beneath it.
bool is_within(const Accounts& accounts, std::string_view account, std::string_view top);

// With the accounts beneath, ascending.
std::vector<std::string> coordinated_by(const Accounts& accounts, const std::string& user);

std::vector<const Association*> associations_of(const Accounts& accounts, std::string_view user);

enum class SiblingOrder : std::uint8_t { by_name, newest_first };  // By name, users come before accounts.

// Each association is followed by all beneath it. Those whose parents are missing begin trees of their own, and those
// in a circle are left out.
std::vector<const Association*> in_tree_order(const Accounts& accounts, SiblingOrder order);

// Without what PrivateData hides from the caller. The associations that theirs inherit from always stay.
Accounts visible_to(const Caller& caller, const Privacy& privacy, Accounts accounts);

}  // namespace slipway
