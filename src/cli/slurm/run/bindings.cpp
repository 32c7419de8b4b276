#include "cli/slurm/run/bindings.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "model/bounds.hpp"

namespace slipway::cli::slurm {
namespace {

using List = std::vector<std::uint32_t>;
using Lists = std::vector<List>;

constexpr std::size_t kMaxBoundIds = 500'000;

std::optional<std::uint32_t> parse_hex(std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, 16);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

// Empty if the text is no number, as in the next.
List read_id(std::string_view text) {
  const auto id = text.starts_with("0x") ? parse_hex(text.substr(2)) : parse_number<std::uint32_t>(text);
  return id ? List{*id} : List{};
}

List read_mask(std::string_view text) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  List ids;
  for (std::uint32_t place = 0; place < text.size(); ++place) {
    const auto digit = parse_hex(text.substr(text.size() - 1 - place, 1));
    if (!digit) return {};
    for (std::uint32_t bit = 0; bit < 4; ++bit) {
      if ((*digit >> bit & 1U) != 0) ids.push_back(4 * place + bit);
    }
  }
  return ids;
}

// "0*4,3*4". Empty if the text is malformed.
Result<Lists> read_lists(std::string_view text, List (*read)(std::string_view)) {
  Lists lists;
  std::size_t ids = 0;
  for (const std::string_view entry : split(text, ',')) {
    const auto parts = split(entry, '*');
    const List list = read(parts.front());
    const std::uint32_t repeats = parts.size() == 1 ? 1 : parse_number<std::uint32_t>(parts.back()).value_or(0);
    if (list.empty() || parts.size() > 2 || repeats == 0) return Lists{};
    ids += repeats * list.size();
    TRY(check_count("a binding", ids, kMaxBoundIds, "CPUs or GPUs in its lists"));
    lists.insert(lists.end(), repeats, list);
  }
  return lists;
}

// Takes the words for a report, or for none, from both ends of the text.
bool take_verbosity(std::string_view& text) {
  constexpr std::array<std::string_view, 4> kWords{"v", "verbose", "q", "quiet"};
  bool verbose = false;
  if (const std::string_view first = split(text, ',').front(); contains(kWords, first)) {
    verbose = first.starts_with('v');
    text.remove_prefix(std::min(first.size() + 1, text.size()));
  }
  if (const std::string_view last = split(text, ',').back(); contains(kWords, last)) {
    verbose = last.starts_with('v');
    text.remove_suffix(std::min(last.size() + 1, text.size()));
  }
  return verbose;
}

struct Words {
  std::string kind;
  std::string value;
  bool verbose = false;
};

Words read_words(std::string_view text) {
  const std::string lower = to_lower(text);
  text = lower;
  const bool verbose = take_verbosity(text);
  const std::size_t colon = std::min(text.find_first_of(":="), text.size());
  return {std::string(text.substr(0, colon)), std::string(text.substr(std::min(colon + 1, text.size()))), verbose};
}

std::optional<CpuBindKind> plain_cpu_kind(std::string_view word) {
  if (word.empty()) return CpuBindKind::automatic;
  if (word == "no" || word == "none") return CpuBindKind::none;
  if (word.ends_with('s')) word.remove_suffix(1);
  if (word == "thread" || word == "rank") return CpuBindKind::threads;
  if (word == "core") return CpuBindKind::cores;
  if (word == "socket") return CpuBindKind::sockets;
  if (word == "ldom" || word == "rank_ldom") return CpuBindKind::numa_nodes;
  return std::nullopt;
}

}  // namespace

Result<bool> parse_cpu_bind(std::string_view text, Binding& binding) {
  const auto [kind, value, verbose] = read_words(text);
  if (kind == "map_ldom" || kind == "mask_ldom") return fail(Errc::unsupported, {}, "use ldoms, map_cpu or mask_cpu");

  const bool is_list = kind == "map_cpu" || kind == "mask_cpu";
  auto lists = is_list ? read_lists(value, kind == "map_cpu" ? read_id : read_mask) : Lists{};
  TRY(lists);
  binding.cpu_lists = *std::move(lists);
  const auto plain = value.empty() ? plain_cpu_kind(kind) : std::nullopt;
  if (!plain && binding.cpu_lists.empty()) {
    return fail(
        Errc::invalid_input, fmt::format("unrecognized --cpu-bind argument \"{}\"", text),
        "write none, threads, cores, sockets, ldoms, map_cpu:LIST or mask_cpu:LIST, after verbose, if you like");
  }
  binding.cpus = plain.value_or(CpuBindKind::listed);
  return verbose;
}

Result<bool> parse_gpu_bind(std::string_view text, Binding& binding) {
  const auto [kind, value, verbose] = read_words(text);
  const bool is_list = kind == "map_gpu" || kind == "mask_gpu";
  auto lists = is_list ? read_lists(value, kind == "map_gpu" ? read_id : read_mask) : Lists{};
  TRY(lists);
  binding.gpu_lists = *std::move(lists);
  binding.tasks_or_gpus = is_list ? 0 : parse_number<std::uint32_t>(value).value_or(0);

  if (!binding.gpu_lists.empty()) {
    binding.gpus = GpuBindKind::listed;
  } else if ((kind == "none" || kind == "closest") && value.empty()) {
    binding.gpus = kind == "none" ? GpuBindKind::none : GpuBindKind::closest;
  } else if ((kind == "single" || kind == "per_task") && binding.tasks_or_gpus != 0) {
    binding.gpus = kind == "single" ? GpuBindKind::single : GpuBindKind::per_task;
  } else {
    return fail(Errc::invalid_input, fmt::format("Invalid --gpu-bind argument: gpu:{}", text),
                "write none, closest, single:TASKS, per_task:GPUS, map_gpu:LIST or mask_gpu:LIST");
  }
  return verbose;
}

}  // namespace slipway::cli::slurm
