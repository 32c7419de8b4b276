#include "wire/site.hpp"

#include "wire/schema/requests.hpp"

namespace slipway::wire {

void fields(auto& f, SitePartition& partition) {
  f(1, partition.settings);
  f(2, partition.cpus);
}

void fields(auto& f, SiteBriefing& briefing) {
  f(1, briefing.script);
  f(2, briefing.cluster);
  f(3, briefing.partitions);
}

void fields(auto& f, Modification& modification) {
  f(1, modification.job);
  f(2, modification.update);
}

void fields(auto& f, SiteQuestion& question) {
  f(1, question.user);
  f(2, question.host);
  f(3, question.partitions);
  f(4, question.default_account);
  f(5, question.default_qos);
  f(6, question.reservations);
  f(7, question.request);
}

// Only here, so that no command can claim to have it.
void fields(auto& f, SiteWord& word) {
  f(1, word.nice);
  f(2, word.priority);
  f(3, word.admin_comment);
  f(4, word.time_limit);
}

void fields(auto& f, Ruling& ruling) {
  f(1, ruling.refusal);
  f(2, ruling.messages);
  f(3, ruling.job);
  f(4, ruling.update);
  f(5, ruling.by_site);
}

WIRE_TYPE(ToSite);
WIRE_TYPE(Ruling);

}  // namespace slipway::wire
