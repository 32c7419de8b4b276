#include "cli/native/watch/endings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/common/json.hpp"
#include "cli/native/watch/choosing.hpp"
#include "cli/native/watch/job_rows.hpp"
#include "cli/native/why/words.hpp"
#include "client/history_pages.hpp"

namespace slipway::cli::native::watching {
namespace {

void add_record(Ending& ending, const Job& job, Instant now) {
  ending.name = job.spec->name;
  ending.longest = std::max(ending.longest, job.elapsed(now));
  Fate& fate = ending.fates.try_emplace(explaining::state_text(job), standing_of(job), job.shown_state(), job.exit)
                   .first->second;
  if (job.array) std::ranges::copy(job.array->tasks.to_vector(), std::back_inserter(fate.tasks));
}

void add_to_score(Score& score, const Ending& ending) {
  for (const auto& [words, fate] : ending.fates) {
    score.total += fate.count();
    if (fate.state == JobState::completed) score.succeeded += fate.count();
    if (fate.standing.phase != Phase::ended) score.unfinished += fate.count();
  }
}

std::string id_of(JobId id, const Fate& fate) {
  return to_string(JobRef{id, fate.tasks.empty() ? std::nullopt : std::optional(set_of_tasks(fate.tasks))});
}

Style style_of(const Fate& fate) {
  if (fate.standing.phase != Phase::ended) return Style::yellow;
  return fate.state == JobState::completed ? Style::green : Style::red;
}

void print_lone_ending(JobId id, const Ending& ending, const Display& display) {
  const auto& [words, fate] = *ending.fates.begin();
  StyledText line(fmt::format("Job {} ({}) ", id_of(id, fate), ending.name));
  line.add(words, style_of(fate));
  if (fate.standing.phase == Phase::ended && ending.longest > Seconds{0}) {
    line.add(" after " + explaining::span_text(ending.longest));
  }
  print_line(line.add("."), display);
}

void print_array_ending(JobId id, const Ending& ending, Score score, const Display& display) {
  StyledText line(fmt::format("Array {} ({}): ", id, ending.name));
  if (score.succeeded == score.total) {
    print_line(line.add(fmt::format("all {} tasks succeeded", score.total), Style::green).add("."), display);
    return;
  }
  print_line(line.add(fmt::format("{} of {} tasks succeeded.", score.succeeded, score.total)), display);
  for (const auto& [words, fate] : ending.fates) {
    if (fate.state == JobState::completed) continue;
    print_line(StyledText(fmt::format("  {} ", id_of(id, fate))).add(words, style_of(fate)), display);
  }
}

}  // namespace

Result<Endings> fetch_endings(const Client& client, std::span<const JobRef> refs) {
  // The controller tries each record against each ref of a request.
  constexpr std::size_t kRefsAtOnce = 200;
  Endings endings;
  std::set<JobId> seen;
  for (std::size_t first = 0; first < refs.size(); first += kRefsAtOnce) {
    const auto some = refs.subspan(first, std::min(kRefsAtOnce, refs.size() - first));
    std::vector<JobRef> unmet(some.begin(), some.end());
    TRY(for_each_page(client, {.filter = {.jobs = unmet}}, [&](const JobList& page) {
      for (const Job& job : page.jobs) {
        std::erase_if(unmet, [&](const JobRef& ref) { return refers_to(ref, job); });
        if (seen.insert(job.id).second) add_record(endings[job.family()], narrowed_to(refs, job), page.now);
      }
    }));
    if (!unmet.empty()) {
      return fail(Errc::unknown_job, fmt::format("there is no job {}", to_string(unmet.front())),
                  "'slipway jobs --me --all' lists yours");
    }
  }
  return endings;
}

Score score_of(const Endings& endings) {
  Score score;
  for (const auto& [id, ending] : endings) {
    add_to_score(score, ending);
  }
  return score;
}

void print_endings(const Endings& endings, const Display& display) {
  for (const auto& [id, ending] : endings) {
    Score score;
    add_to_score(score, ending);
    score.total == 1 ? print_lone_ending(id, ending, display) : print_array_ending(id, ending, score, display);
  }
}

std::string endings_json(const Endings& endings) {
  const Score score = score_of(endings);
  JsonWriter json;
  json.begin_object().field("total", score.total).field("succeeded", score.succeeded);
  json.field("unfinished", score.unfinished).key("jobs").begin_array();
  for (const auto& [id, ending] : endings) {
    for (const auto& [words, fate] : ending.fates) {
      json.begin_object().field("job", id_of(id, fate)).field("id", std::to_underlying(id));
      json.field("tasks", fate.count()).field("name", ending.name).field("state", state_name(fate.state));
      json.field("status", fate.standing.word).field("summary", words);
      const bool has_ended = fate.standing.phase == Phase::ended;
      has_ended ? json.field("exit_code", fate.exit.code) : json.key("exit_code").null();
      has_ended ? json.field("signal", fate.exit.signal) : json.key("signal").null();
      json.end();
    }
  }
  return json.end().end().text();
}

}  // namespace slipway::cli::native::watching
