// How two outlines differ.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/outline.hpp"
#include "model/requests/config.hpp"

namespace slipway::config {

// With no key the whole subject has come or gone, and the value is all of its keys.
struct Difference {
  Subject subject;
  std::string key;
  std::optional<std::string> before;
  std::optional<std::string> after;
};

std::vector<Difference> differences(const Outline& before, const Outline& after);

// Those of `differences`, which lead away from the live outline, that undo or replace what came after `base`.
std::vector<Difference> undoing(std::vector<Difference> differences, const Outline& base);

// Nodes that changed alike become one subject.
std::vector<SettingChange> fold(const std::vector<Difference>& differences);

}  // namespace slipway::config
