#include "base/host_list.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cstdint>
#include <tuple>

#include "base/text.hpp"

namespace slipway {
namespace {

using Hosts = std::vector<std::string>;

constexpr std::size_t kMaxEntryWidth = 255;
constexpr std::size_t kMaxListBytes = 32 << 20;
constexpr std::size_t kMaxHostName = 64;

Failure malformed(std::string_view entry) {
  return fail(Errc::invalid_input, fmt::format("'{}' is not a valid host list", entry),
              "write ranges as in node[01-04,07]");
}

Failure too_many() {
  return fail(Errc::too_large,
              fmt::format("a host list may name at most {} hosts, in {} MiB", kMaxHostsInList, kMaxListBytes >> 20));
}

struct NumberRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  std::size_t width = 0;
};

// Some text and the brackets after it, as in "gpu[08-10,12]". The last part of an entry may have no brackets.
struct EntryPart {
  std::string_view text;
  std::vector<NumberRange> ranges;
};

// Its size is known before any name is made.
struct HostEntry {
  std::vector<EntryPart> parts;
  std::uint64_t count = 1;
  std::size_t width = 0;  // Of its longest name.
};

Result<> read_ranges(std::string_view ranges, std::string_view whole, HostEntry& entry) {
  std::uint64_t count = 0;
  std::size_t width = 0;
  for (const std::string_view range : split(ranges, ',')) {
    const auto ends = split(range, '-');
    const auto first = parse_number<std::uint32_t>(ends.front());
    const auto last = parse_number<std::uint32_t>(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last) return malformed(whole);
    count += std::uint64_t{*last} - *first + 1;
    if (count * entry.count > kMaxHostsInList) return too_many();
    width = std::max({width, ends.front().size(), std::to_string(*last).size()});
    entry.parts.back().ranges.push_back({*first, *last, ends.front().size()});
  }
  entry.count *= count;
  entry.width += width;
  return {};
}

Result<HostEntry> read_entry(std::string_view whole) {
  HostEntry entry;
  for (std::string_view rest = whole; !rest.empty() && entry.width <= kMaxEntryWidth;) {
    const std::string_view text = rest.substr(0, rest.find('['));
    if (text.contains(']')) return malformed(whole);
    entry.parts.push_back({text});
    entry.width += text.size();
    rest.remove_prefix(text.size());
    if (rest.empty()) break;

    const std::size_t close = rest.find(']');
    if (close == std::string_view::npos) return malformed(whole);
    TRY(read_ranges(rest.substr(1, close - 1), whole, entry));
    rest.remove_prefix(close + 1);
  }
  if (entry.width > kMaxEntryWidth) return malformed(whole);
  return entry;
}

void add_names(Hosts& hosts, std::string stem, std::span<const EntryPart> parts) {
  if (!parts.empty()) stem += parts.front().text;
  if (parts.empty() || parts.front().ranges.empty()) {
    hosts.push_back(std::move(stem));
    return;
  }
  for (const NumberRange& range : parts.front().ranges) {
    for (std::uint64_t number = range.first; number <= range.last; ++number) {
      add_names(hosts, fmt::format("{}{:0{}}", stem, number, range.width), parts.subspan(1));
    }
  }
}

std::size_t entry_length(std::string_view list) {
  bool in_brackets = false;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '[' || list[i] == ']') in_brackets = list[i] == '[';
    if (!in_brackets && std::string_view(", \t\r\n").contains(list[i])) return i;
  }
  return list.size();
}

struct NumberedHost {
  std::string_view stem;
  std::string_view digits;  // Empty where the name does not end in a number that a range can hold.
  std::uint64_t number = 0;

  explicit NumberedHost(std::string_view host) : stem(host) {
    const std::size_t start = host.find_last_not_of("0123456789") + 1;
    if (const auto parsed = parse_number<std::uint32_t>(host.substr(start))) {
      stem = host.substr(0, start);
      digits = host.substr(start);
      number = *parsed;
    }
  }

  bool shares_stem(const NumberedHost& other) const {
    return stem == other.stem && !digits.empty() && !other.digits.empty();
  }
};

std::string fold_numbers(std::span<const NumberedHost> hosts) {
  Hosts ranges;
  for (std::size_t first = 0; first < hosts.size();) {
    const auto continues = [&](std::size_t i) {
      return hosts[i].digits == fmt::format("{:0{}}", hosts[i - 1].number + 1, hosts[first].digits.size());
    };
    std::size_t last = first;
    while (last + 1 < hosts.size() && continues(last + 1)) {
      ++last;
    }
    ranges.emplace_back(hosts[first].digits);
    if (last > first) ranges.back() += fmt::format("-{}", hosts[last].digits);
    first = last + 1;
  }
  return join(ranges, ",");
}

}  // namespace

Result<Hosts> expand_hosts(std::string_view list) {
  Hosts hosts;
  std::uint64_t bytes = 0;
  while (!list.empty()) {
    const std::size_t length = entry_length(list);
    if (length > 0) {
      const auto entry = read_entry(list.substr(0, length));
      TRY(entry);
      bytes += entry->count * entry->width;
      if (hosts.size() + entry->count > kMaxHostsInList || bytes > kMaxListBytes) return too_many();
      add_names(hosts, {}, entry->parts);
    }
    list.remove_prefix(std::min(length + 1, list.size()));
  }
  return hosts;
}

std::string fold_hosts(std::span<const std::string> hosts) {
  if (hosts.size() == 1) return hosts.front();
  const std::vector<NumberedHost> parsed(hosts.begin(), hosts.end());
  Hosts entries;
  for (std::size_t first = 0; first < parsed.size();) {
    std::size_t count = 1;
    while (first + count < parsed.size() && parsed[first].shares_stem(parsed[first + count])) {
      ++count;
    }
    const auto group = std::span(parsed).subspan(first, count);
    entries.push_back(count == 1 ? hosts[first] : fmt::format("{}[{}]", group.front().stem, fold_numbers(group)));
    first += count;
  }
  return join(entries, ",");
}

Result<> check_host_name(std::string_view name) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  if (!name.empty() && name.size() <= kMaxHostName && name.front() != '.' && std::ranges::all_of(name, is_plain))
    return {};
  return fail(Errc::invalid_input, fmt::format("'{}' is not a valid node name", name),
              fmt::format("use up to {} letters, digits, '-', '_' and '.'", kMaxHostName));
}

bool host_less(std::string_view a, std::string_view b) {
  const NumberedHost left(a);
  const NumberedHost right(b);
  return std::tie(left.stem, left.number, left.digits) < std::tie(right.stem, right.number, right.digits);
}

}  // namespace slipway
