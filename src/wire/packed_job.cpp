#include "wire/packed_job.hpp"

#include <algorithm>

#include "model/discretion.hpp"
#include "model/requests.hpp"
#include "wire/schema/job.hpp"

namespace slipway::wire {

// With the numbers that the same fields have in a Job.
void fields(auto& f, JobNews& news) {
  f(8, news.reason);
  f(9, news.detail);
  f(12, news.priority);
  f(32, news.expected_start);
  f(33, news.expected_nodes);
}

namespace {

// After so many jobs the next one becomes the pattern, since its owner may have gone on to other work.
constexpr std::uint32_t kJobsForAPattern = 256;
constexpr std::size_t kMostDifferences = 1024;
constexpr std::size_t kMostPatternsInUse = 20'000;

// A field of a job, by its number and those of the fields that hold it.
constexpr std::uint32_t within(std::uint32_t holder, Tag tag) {
  return (holder << 10) | tag;
}

constexpr std::uint32_t kIdField = 1;
constexpr std::uint32_t kSpecField = 3;
constexpr std::uint32_t kOriginField = within(kSpecField, 9);
constexpr std::uint32_t kGridField = within(kSpecField, 34);

// These are compared field by field, and all others as a whole.
constexpr bool is_taken_apart(std::uint32_t field) {
  return field == kSpecField || field == kOriginField;
}

// The state, the reason, the owner and the account.
constexpr bool is_of_likeness(std::uint32_t field) {
  return field == 5 || field == 8 || field == within(kSpecField, 1) || field == within(kSpecField, 13);
}

// The digests of the script and of the environment, and the command line.
constexpr bool is_withheld(std::uint32_t field) {
  return field == within(kSpecField, 2) || field == within(kSpecField, 3) || field == within(kOriginField, 5);
}

// A field's bytes, with those of its repeats.
struct Piece {
  Tag tag = 0;
  std::string_view bytes;

  protozero::pbf_reader reader() const {
    protozero::pbf_reader at_value(bytes.data(), bytes.size());
    at_value.next();
    return at_value;
  }

  std::string_view content() const {
    protozero::pbf_reader at_value = reader();
    if (at_value.wire_type() != protozero::pbf_wire_type::length_delimited) throw Malformed();
    const protozero::data_view view = at_value.get_view();
    return {view.data(), view.size()};
  }
};

// Far quicker than protozero's reader where only the bounds of fields matter.
class Pieces {
 public:
  explicit Pieces(std::string_view message) : at_(message.data()), end_(message.data() + message.size()) {}

  std::optional<Piece> next() {
    if (at_ == end_) return std::nullopt;
    const char* const start = at_;
    const std::uint64_t key = skip_field();
    const std::size_t key_size = protozero::length_of_varint(key);
    while (at_ != end_ && *at_ == *start && std::string_view(at_, end_).starts_with({start, key_size})) {
      skip_field();
    }
    return Piece{static_cast<Tag>(key >> 3), {start, at_}};
  }

 private:
  std::uint64_t skip_field() {
    const std::uint64_t key = protozero::decode_varint(&at_, end_);
    const auto type = static_cast<protozero::pbf_wire_type>(key & 7);
    if (type == protozero::pbf_wire_type::varint) {
      protozero::skip_varint(&at_, end_);
      return key;
    }
    const std::uint64_t length = protozero::decode_varint(&at_, end_);
    if (type != protozero::pbf_wire_type::length_delimited || std::cmp_greater(length, end_ - at_)) throw Malformed();
    at_ += length;
    return key;
  }

  const char* at_;
  const char* end_;
};

// NOLINTBEGIN(misc-no-recursion): three levels deep
// Equal for jobs that may share a pattern.
void add_kinship(std::string& kinship, std::string_view message, std::uint32_t holder) {
  for (Pieces pieces(message); const auto piece = pieces.next();) {
    const std::uint32_t field = within(holder, piece->tag);
    if (is_of_likeness(field)) {
      kinship += piece->bytes;
      continue;
    }
    protozero::add_varint_to_buffer(&kinship, (std::uint64_t{piece->tag} << 3) | 7);  // No field begins so.
    if (is_taken_apart(field)) add_kinship(kinship, piece->content(), field);
  }
  kinship += '\0';
}

// The two have the same fields.
void add_differences(std::string& differences, std::string_view own, std::string_view usual, std::uint32_t holder) {
  Pieces usual_pieces(usual);
  for (Pieces pieces(own); const auto piece = pieces.next();) {
    const Piece other = usual_pieces.next().value();
    const std::uint32_t field = within(holder, piece->tag);
    if (piece->bytes == other.bytes) continue;
    if (is_taken_apart(field)) {
      std::string inner;
      add_differences(inner, piece->content(), other.content(), field);
      protozero::pbf_writer(differences).add_bytes(piece->tag, inner);
    } else {
      differences += piece->bytes;
    }
  }
}

// What withhold_from() does to a job, done to a record or to differences, which is far quicker than unpacking them.
std::string with_discretion(std::string_view message, std::uint32_t holder = 0) {
  std::string shown;
  for (Pieces pieces(message); const auto piece = pieces.next();) {
    const std::uint32_t field = within(holder, piece->tag);
    if (is_taken_apart(field)) {
      const std::string inner = with_discretion(piece->content(), field);
      if (!inner.empty()) protozero::pbf_writer(shown).add_bytes(piece->tag, inner);
    } else if (field == kGridField) {
      GridRequest request;
      Reader(piece->content()).message(request);
      withhold_variables(request);
      protozero::pbf_writer(shown).add_bytes(piece->tag, encode(request));
    } else if (!is_withheld(field)) {
      shown += piece->bytes;
    }
  }
  return shown;
}
// NOLINTEND(misc-no-recursion)

JobId id_in(std::string_view record) {
  JobId id{};
  Reader reader(record);
  reader(kIdField, id);
  return id;
}

// Reads the fields that are there, and leaves the others as they are.
class Overlay {
 public:
  Overlay(std::string_view bytes, std::vector<std::uint32_t>* changed, std::uint32_t holder = 0)
      : reader_(bytes), changed_(changed), holder_(holder) {}

  template <class T>
  [[gnu::always_inline]] void operator()(Tag tag, T& value) {
    if (reader_.seek(tag)) replace(tag, value);
  }

 private:
  // Out of line, so that passing over an absent field takes two instructions.
  template <class T>
  [[gnu::noinline]] void replace(Tag tag, T& value) {
    if constexpr (kIsA<T, std::vector>) {
      value.clear();
    } else if constexpr (!std::is_same_v<T, std::string>) {
      value = {};
    }
    reader_(tag, value);
    if (changed_) changed_->push_back(within(holder_, tag));
  }

  [[gnu::noinline]] void replace(Tag tag, Origin& origin) {
    Overlay inner(reader_.text(), changed_, within(holder_, tag));
    fields(inner, origin);
  }

  [[gnu::noinline]] void replace(Tag tag, std::shared_ptr<const JobSpec>& spec) {
    if (spec.use_count() != 1) spec = spec ? std::make_shared<JobSpec>(*spec) : std::make_shared<JobSpec>();
    Overlay inner(reader_.text(), changed_, within(holder_, tag));
    fields(inner, const_cast<JobSpec&>(*spec));  // Nobody else has it, and it was not made const.
  }

  Reader reader_;
  std::vector<std::uint32_t>* changed_;
  std::uint32_t holder_;
};

void lay_over(Job& job, std::string_view differences, std::vector<std::uint32_t>* changed = nullptr) {
  if (differences.empty()) return;
  Overlay overlay(differences, changed);
  fields(overlay, job);
}

std::shared_ptr<const JobPattern> pattern_from(std::string_view record) {
  auto pattern = std::make_shared<JobPattern>();
  pattern->record = record;
  Reader(record).message(pattern->job);
  return pattern;
}

Failure malformed_job() {
  return fail(Errc::invalid_input, "malformed job");
}

// The fields of a page's entries. Each job begins with the first.
constexpr Tag kPatternNumber = 1;
constexpr Tag kDifferences = 2;
constexpr Tag kNews = 3;

}  // namespace

Job PackedJob::unpack() const {
  Job job = pattern->job;
  lay_over(job, differences);
  return job;
}

SharedPack JobPacker::pack(const Job& job) {
  Writer writer;
  writer.message(job);
  return pack_unchecked(writer.bytes());
}

Result<SharedPack> JobPacker::pack_record(std::string_view record) try {
  SharedPack packed = pack_unchecked(record);
  lay_over(scratch_, packed->differences);
  return packed;
} catch (const protozero::exception&) {
  return malformed_job();
}

SharedPack JobPacker::pack_unchecked(std::string_view record) {
  kinship_.clear();
  add_kinship(kinship_, record, 0);
  if (patterns_.size() > kMostPatternsInUse) patterns_.clear();
  InUse& in_use = patterns_[kinship_];

  differences_.clear();
  if (in_use.pattern) add_differences(differences_, record, in_use.pattern->record, 0);
  if (!in_use.pattern || ++in_use.jobs > kJobsForAPattern || differences_.size() > kMostDifferences) {
    in_use = {pattern_from(record)};
    differences_.clear();
  }
  return std::make_shared<const PackedJob>(id_in(record), in_use.pattern, differences_);
}

void JobNews::apply_to(Job& job) const {
  lay_over(job, encode(*this));
}

const Job& JobViewer::view(const std::shared_ptr<const JobPattern>& pattern, std::string_view differences,
                           std::string_view news) {
  constexpr std::size_t kMostEasels = 1024;
  if (easels_.size() > kMostEasels) easels_.clear();
  const auto [entry, is_new] = easels_.try_emplace(pattern);
  Easel& easel = entry->second;
  const auto paint = [&] {
    changed_.clear();
    lay_over(easel.job, differences, &changed_);
    lay_over(easel.job, news, &changed_);
  };
  const auto is_painted_over = [&](std::uint32_t field) {
    return std::ranges::find(changed_, field) != changed_.end();
  };

  if (is_new) easel.job = pattern->job;
  paint();
  if (easel.changed != changed_ && !std::ranges::all_of(easel.changed, is_painted_over)) {
    easel.job = pattern->job;
    paint();
  }
  easel.changed.swap(changed_);
  return easel.job;
}

void PageWriter::add(const PackedJob& job, const std::optional<JobNews>& news) {
  const auto [number, is_new] = numbers_.try_emplace(job.pattern.get(), numbers_.size());
  const bool is_open = may_look_inside(*reader_, job.likeness());
  if (is_new) {
    const std::string& record = job.pattern->record;
    pattern_bytes_ += page_->patterns.emplace_back(is_open ? record : with_discretion(record)).size();
  }
  Writer writer;
  writer(kPatternNumber, std::optional(number->second));
  is_open ? writer(kDifferences, job.differences) : writer(kDifferences, with_discretion(job.differences));
  writer(kNews, news);
  page_->entries += writer.bytes();
}

std::size_t PageWriter::bytes() const {
  return pattern_bytes_ + page_->entries.size();
}

Result<> read_page(const PackedJobs& page, const std::function<void(const Job& job)>& visit) try {
  std::vector<std::shared_ptr<const JobPattern>> patterns(page.patterns.size());
  std::ranges::transform(page.patterns, patterns.begin(), pattern_from);

  JobViewer viewer;
  Reader entries(page.entries);
  while (entries.seek(kPatternNumber)) {
    std::uint32_t number = 0;
    entries(kPatternNumber, number);
    if (number >= patterns.size()) return malformed_job();
    const std::string_view differences = entries.is_at(kDifferences) ? entries.text() : "";
    visit(viewer.view(patterns[number], differences, entries.is_at(kNews) ? entries.text() : ""));
  }
  return {};
} catch (const protozero::exception&) {
  return malformed_job();
}

}  // namespace slipway::wire
