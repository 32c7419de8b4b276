#pragma once

#include <span>

#include "model/settings.hpp"

namespace slipway {

// All that a node has. Its billing is the highest that any of its partitions would charge for the whole of it.
TresList capacity_of(const NodeSettings& node, std::span<const Partition> partitions, bool bill_by_largest);

}  // namespace slipway
