// A job as its differences from an earlier one of the same owner. Jobs come in loops, so that is some tens of bytes
// where a Job and its description take three thousand. The controller keeps and lists them in this form.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/job.hpp"

namespace slipway {
struct Caller;
struct PackedJobs;
}  // namespace slipway

namespace slipway::wire {

struct JobPattern {
  std::string record;
  Job job;
};

struct PackedJob {
  JobId id{};
  std::shared_ptr<const JobPattern> pattern;
  std::string differences;  // A record with only those fields.

  // Has the same owner, account, state and reason, and leaves the same fields empty, zero or false.
  const Job& likeness() const { return pattern->job; }

  Job unpack() const;
};

using SharedPack = std::shared_ptr<const PackedJob>;

class JobPacker {
 public:
  SharedPack pack(const Job& job);

  // For one that comes from the store, and may be damaged.
  Result<SharedPack> pack_record(std::string_view record);

 private:
  struct InUse {
    std::shared_ptr<const JobPattern> pattern;
    std::uint32_t jobs = 0;
  };

  SharedPack pack_unchecked(std::string_view record);

  std::unordered_map<std::string, InUse> patterns_;  // By what their jobs have in common.
  std::string kinship_;                              // These three only save allocations.
  std::string differences_;
  Job scratch_;
};

// What a query shows of a waiting job in place of what is recorded.
struct JobNews {
  std::optional<Reason> reason;
  std::string detail;
  std::uint32_t priority = 0;
  std::optional<Instant> expected_start;
  std::vector<std::string> expected_nodes;

  void apply_to(Job& job) const;
};

// Looks at many jobs far faster than they could be unpacked, by changing one copy of each pattern.
class JobViewer {
 public:
  // Valid until the next call. A copy stays as it is.
  const Job& view(const PackedJob& job) { return view(job.pattern, job.differences, {}); }
  const Job& view(const std::shared_ptr<const JobPattern>& pattern, std::string_view differences,
                  std::string_view news);

 private:
  struct Easel {
    Job job;
    std::vector<std::uint32_t> changed;  // The fields in which it differs from the pattern.
  };

  std::unordered_map<std::shared_ptr<const JobPattern>, Easel> easels_;
  std::vector<std::uint32_t> changed_;
};

// Leaves out what model/discretion.hpp keeps from the page's reader.
class PageWriter {
 public:
  PageWriter(PackedJobs& page, const Caller& reader) : page_(&page), reader_(&reader) {}

  void add(const PackedJob& job, const std::optional<JobNews>& news);
  std::size_t bytes() const;

 private:
  PackedJobs* page_;
  const Caller* reader_;
  std::unordered_map<const JobPattern*, std::uint32_t> numbers_;
  std::size_t pattern_bytes_ = 0;
};

// Each job is valid only during its visit.
Result<> read_page(const PackedJobs& page, const std::function<void(const Job& job)>& visit);

}  // namespace slipway::wire
