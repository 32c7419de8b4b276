#include "cli/slurm/priority/factors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace slipway::cli::slurm::priority {
namespace {

struct Factor {
  double PriorityFactors::* value;
  std::uint32_t PriorityWeights::* weight;
  char letter;  // Of the normalised value. The weighted one has it as a capital.
};

constexpr Factor kAge{&PriorityFactors::age, &PriorityWeights::age, 'a'};
constexpr Factor kAssociation{&PriorityFactors::association, &PriorityWeights::association, 'b'};
constexpr Factor kFairShare{&PriorityFactors::fair_share, &PriorityWeights::fair_share, 'f'};
constexpr Factor kJobSize{&PriorityFactors::job_size, &PriorityWeights::job_size, 'j'};
constexpr Factor kPartition{&PriorityFactors::partition, &PriorityWeights::partition, 'p'};
constexpr Factor kQos{&PriorityFactors::qos, &PriorityWeights::qos, 'q'};
constexpr std::array kFactors{kAge, kAssociation, kFairShare, kJobSize, kPartition, kQos};

Value decimal(double number, int places) {
  constexpr double kRanksInOne = 1e7;
  return {.text = fmt::format("{:.{}f}", number, places), .rank = std::llround(number * kRanksInOne)};
}

// For a field that the row of the weights leaves blank.
template <auto ValueOf>
Value of_job(const Row& row) {
  return row.entry ? ValueOf(*row.entry) : Value{};
}

template <const Factor& Which>
Value normalized(const Row& row) {
  const std::uint32_t weight = row.settings->weights.*Which.weight;
  if (!row.entry) return as::number(weight);
  const bool is_adaptive_part = &Which == &kFairShare && row.settings->policy == PriorityPolicy::adaptive;
  return decimal(weight != 0 || is_adaptive_part ? row.entry->factors.*Which.value : 0, 7);
}

template <const Factor& Which>
Value weighted(const Row& row) {
  const std::uint32_t weight = row.settings->weights.*Which.weight;
  return row.entry ? decimal(row.entry->factors.*Which.value * weight, 0) : as::number(weight);
}

TresAmounts weighted_tres(const Row& row) {
  TresAmounts amounts = row.entry->factors.tres;
  for (auto& [name, amount] : amounts) {
    amount *= amount_of(row.settings->weights.tres, name);
  }
  return amounts;
}

// Lists them in Slurm's order. Rows sort by the sum.
Value amounts_value(TresAmounts amounts, int places) {
  constexpr std::array kFirst{kCpuTres, kMemoryTres, kNodeTres, kBillingTres};
  std::ranges::stable_sort(amounts, {}, [&](const TresAmount& each) { return std::ranges::find(kFirst, each.name); });
  std::vector<std::string> pieces;
  double sum = 0;
  for (const auto& [name, amount] : amounts) {
    if (amount != 0) pieces.push_back(fmt::format("{}={:.{}f}", name, amount, places));
    sum += amount;
  }
  return {.text = join(pieces, ","), .rank = decimal(sum, 0).rank};
}

// As the manual of slurm.conf spells it: "CPU", "Mem", "GRES/gpu".
std::string configured_name(std::string_view tres) {
  const bool is_acronym = tres == kCpuTres || tres.starts_with(kGresPrefix);
  const std::size_t capitals = is_acronym ? std::min(tres.find('/'), tres.size()) : 1;
  return to_upper(tres.substr(0, capitals)).append(tres.substr(capitals));
}

Value tres_points(const Row& row) {
  if (row.entry) return amounts_value(weighted_tres(row), 0);
  std::vector<std::string> pieces;
  for (const auto& [name, weight] : row.settings->weights.tres) {
    pieces.push_back(fmt::format("{}={}", configured_name(name), weight));
  }
  return as::text(join(pieces, ","));
}

Value job_id(const Row& row) {
  return row.entry ? as::number(row.entry->job.id) : as::text("Weights");
}

// Slurm divides the sum before it is cut to a whole number, and does not divide a priority that an admin has set.
Value priority_fraction(const Row& row) {
  if (!row.entry) return {};
  const Job& job = row.entry->job;
  const double fraction = row.entry->factors.total / std::numeric_limits<std::uint32_t>::max();
  return {.text = decimal(job.spec->priority ? job.priority : fraction, 14).text, .rank = job.priority};
}

Value predicted_run(const JobPriority& entry) {
  return entry.factors.predicted_run ? as::duration(*entry.factors.predicted_run) : as::optional("");
}

constexpr auto kFields = std::to_array<Field<Row>>({
    {'i', "", "JOBID", job_id},
    {'r', "", "PARTITION", of_job<[](auto& e) { return as::text(e.job.partition); }>},
    {'u', "", "USER", of_job<[](auto& e) { return as::text(e.job.spec->owner.name); }>},
    {'c', "", "CLUSTER", of_job<as::kNull>},  // Slurm names it only in a federation.
    {'y', "", "PRIORITY", priority_fraction},
    {'Y', "", "PRIORITY", of_job<[](auto& e) { return as::number(e.job.priority); }>},
    {'S', "", "SITE", [](auto& r) { return as::number(r.entry ? 0 : 1); }},  // Nothing sets a site factor.
    {'a', "", "AGE", normalized<kAge>},
    {'A', "", "AGE", weighted<kAge>},
    {'b', "", "ASSOC", normalized<kAssociation>},
    {'B', "", "ASSOC", weighted<kAssociation>},
    {'f', "", "FAIRSHARE", normalized<kFairShare>},
    {'F', "", "FAIRSHARE", weighted<kFairShare>},
    {'j', "", "JOBSIZE", normalized<kJobSize>},
    {'J', "", "JOBSIZE", weighted<kJobSize>},
    {'p', "", "PARTITION", normalized<kPartition>},
    {'P', "", "PARTITION", weighted<kPartition>},
    {'q', "", "QOS", normalized<kQos>},
    {'Q', "", "QOS", weighted<kQos>},
    {'N', "", "NICE", of_job<[](auto& e) { return as::number(e.job.spec->nice); }>},
    {'t', "", "TRES", of_job<[](auto& e) { return amounts_value(e.factors.tres, 2); }>},
    {'T', "", "TRES", tres_points},

    // The adaptive policy's.
    {'R', "", "PREDICTED", of_job<predicted_run>},
    {'G', "", "AGES_AT", of_job<[](auto& e) { return as::time(e.factors.ages_at); }>},
    {'D', "", "ADAPTIVE", of_job<[](auto& e) { return decimal(e.factors.adaptive_points, 0); }>},
});

std::string weighted_columns(const PriorityWeights& weights, Style style) {
  std::string format = style.normalized ? " %10y" : " %.10Y %.10S";
  for (const Factor& factor : kFactors) {
    if (!style.long_form && weights.*factor.weight == 0) continue;
    const std::string letter(1, factor.letter);
    format += style.normalized ? " %10" + letter : " %.10" + to_upper(letter);
  }
  if (style.long_form && !style.normalized) format += " %.11N";
  if (style.long_form || !weights.tres.empty()) format += style.normalized ? " %20t" : " %.20T";
  return format;
}

}  // namespace

Fields<Row> factor_fields() {
  return kFields;
}

Layout default_layout(const PrioritySettings& settings, Style style) {
  std::string format = "%.15i %9r";
  if (style.with_cluster) format += " %.8c";
  if (style.with_user || style.long_form) format += " %.8u";
  format += weighted_columns(settings.weights, style);
  if (settings.policy == PriorityPolicy::adaptive) format += " %.10D %.11R %.10f %.19G";
  return parse_letters(format);
}

}  // namespace slipway::cli::slurm::priority
