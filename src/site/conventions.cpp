#include "site/conventions.hpp"

#include <fmt/core.h>

#include <array>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "cli/slurm/display/job_text.hpp"
#include "cli/slurm/display/tres.hpp"
#include "cli/slurm/syntax/dependencies.hpp"

namespace slipway::site {
namespace {

constexpr auto kMailBits = std::to_array<std::pair<MailEvent, unsigned>>({
    {MailEvent::begin, 1},
    {MailEvent::end, 2},
    {MailEvent::fail, 4},
    {MailEvent::requeue, 8},
    {MailEvent::time_limit, 16},
    {MailEvent::time_limit_90, 32},
    {MailEvent::time_limit_80, 64},
    {MailEvent::time_limit_50, 128},
    {MailEvent::invalid_dependency, 1024},
});

// By the numbers of slurm.JOB_SHARED_*.
constexpr std::array kSharings{Sharing::exclusive, Sharing::shared, Sharing::exclusive_user};

template <class T>
Result<> store(Result<T> parsed, T& target) {
  TRY(parsed);
  target = *std::move(parsed);
  return {};
}

// Zero for the empty text.
Result<std::uint32_t> amount_for_each_gpu(const std::string& given) {
  if (given.empty()) return 0;
  const auto list = parse_gres(given);
  if (list && list->size() == 1 && list->front().name == kGpu && list->front().count <= INT32_MAX) {
    return list->front().count;
  }
  return fail(Errc::invalid_input, "write gres:gpu:AMOUNT");
}

}  // namespace

Result<> check_range(double value, double most) {
  if (value >= 0 && value <= most) return {};
  return fail(Errc::invalid_input, fmt::format("{} is not between 0 and {}", value, most));
}

Result<> Text::read(const std::string& given, std::string& value) {
  value = given;
  return {};
}

Value Names::show(const std::vector<std::string>& names) {
  return join(names, ",");
}

Result<> Names::read(const std::string& given, std::vector<std::string>& names) {
  names = split_list(given);
  return {};
}

Value Hosts::show(const std::vector<std::string>& hosts) {
  return fold_hosts(hosts);
}

Result<> Hosts::read(const std::string& given, std::vector<std::string>& hosts) {
  TRY(store(expand_hosts(given), hosts));
  std::ranges::sort(hosts, host_less);
  hosts.erase(std::ranges::unique(hosts).begin(), hosts.end());
  return {};
}

// As it was typed, and so without "(unfulfilled)" and the like.
Value DependencyList::show(const Dependencies& dependencies) {
  std::string shown = cli::slurm::dependency_text(dependencies);
  while (shown.contains('(')) {
    shown.erase(shown.find('('), shown.find(')') + 1 - shown.find('('));
  }
  return shown;
}

Result<> DependencyList::read(const std::string& given, Dependencies& dependencies) {
  return store(cli::slurm::parse_dependencies(given), dependencies);
}

// An empty list in an update takes the job's resources away, and one for other scopes says nothing of this one.
Value show_gres(const std::vector<GresRequest>& requests, GresScope scope) {
  return requests.empty() ? Value("") : text(cli::slurm::requested_gres_text({.gres = requests}, scope));
}

Result<> replace_gres(const std::string& given, GresScope scope, std::vector<GresRequest>& requests) {
  const auto list = given.empty() ? std::vector<Gres>() : parse_gres(given);
  TRY(list);
  std::erase_if(requests, [&](const GresRequest& request) { return request.scope == scope; });
  for (const Gres& gres : *list) {
    requests.push_back({gres, scope});
  }
  return {};
}

Value CpusPerGpu::show(std::uint32_t cpus) {
  return cli::slurm::cpus_per_gres_text({.cpus_per_gpu = cpus});
}

Result<> CpusPerGpu::read(const std::string& given, std::uint32_t& cpus) {
  return store(amount_for_each_gpu(given), cpus);
}

Value MemoryPerGpu::show(const MemoryRequest& memory) {
  return cli::slurm::memory_per_gres_text({.memory = memory});
}

Result<> MemoryPerGpu::read(const std::string& given, MemoryRequest& memory) {
  const auto amount = amount_for_each_gpu(given);
  TRY(amount);
  return MemoryPer<MemoryScope::gpu>::read(*amount == 0 ? kNoVal64 : *amount, memory);
}

Result<> Switch::read(double given, bool& on) {
  on = given != 0;
  return {};
}

Value Minutes::show(Seconds time) {
  return time == kUnlimited ? kInfinite : number(std::chrono::ceil<std::chrono::minutes>(time).count());
}

Result<> Minutes::read(double given, Seconds& time) {
  TRY(check_range(given, kInfinite));
  time =
      given == 0 ? kUnlimited : std::min<Seconds>(std::chrono::minutes{static_cast<std::int64_t>(given)}, kUnlimited);
  return {};
}

Result<> UnixTime::read(double given, Instant& instant) {
  TRY(check_range(given, kInfinite));
  instant = Instant(Seconds{static_cast<std::int64_t>(given)});
  return {};
}

Result<> Size::read(double given, Mebibytes& size) {
  TRY(check_range(given, kInfinite));
  size = {static_cast<std::uint64_t>(given)};
  return {};
}

Value FlaggedMemory::show(const MemoryRequest& memory) {
  const auto amount = static_cast<double>(memory.amount.count);
  if (memory.scope == MemoryScope::cpu) return kMemPerCpu + amount;
  return memory.scope == MemoryScope::node ? amount : kNoVal64;
}

Result<> FlaggedMemory::read(double given, MemoryRequest& memory) {
  if (given >= kMemPerCpu) return fail(Errc::invalid_input, "a number this large is not exact: set min_mem_per_cpu");
  return MemoryPer<MemoryScope::node>::read(given, memory);
}

// A number that is nearer to zero than to the offset was meant without it.
Result<> Nice::read(double given, std::int32_t& nice) {
  const double with_offset = given < kNiceOffset / 2 ? given + kNiceOffset : given;
  TRY(check_range(with_offset, kNoVal));
  nice = static_cast<std::int32_t>(with_offset - kNiceOffset);
  return {};
}

Value Shared::show(Sharing sharing) {
  return number(std::ranges::find(kSharings, sharing) - kSharings.begin());
}

Result<> Shared::read(double given, Sharing& sharing) {
  TRY(check_range(given, kSharings.size() - 1));
  sharing = kSharings.at(static_cast<std::size_t>(given));
  return {};
}

Value MailBits::show(const std::vector<MailEvent>& events) {
  unsigned bits = 0;
  for (const auto& [event, bit] : kMailBits) {
    if (contains(events, event)) bits |= bit;
  }
  return number(bits);
}

Result<> MailBits::read(double given, std::vector<MailEvent>& events) {
  TRY(check_range(given, kNoVal16));
  events.clear();
  for (const auto& [event, bit] : kMailBits) {
    if ((static_cast<unsigned>(given) & bit) != 0) events.push_back(event);
  }
  return {};
}

}  // namespace slipway::site
