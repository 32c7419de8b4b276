// The tables of a store in a file, and how they came to be.
#include <fmt/core.h>

#include <array>
#include <span>

#include "store/damage.hpp"
#include "store/sqlite/sqlite_database.hpp"

namespace slipway::store {
namespace {

constexpr std::int64_t kApplicationId = 0x536c6970;  // "Slip"

// Entry N takes a store from version N to N + 1. Never edit one that has been released: add another.
// Times are microseconds since 1970. A `record` is in the wire format, and the other columns only serve look-ups.
constexpr std::array kMigrations{R"sql(
  CREATE TABLE jobs (
    id        INTEGER PRIMARY KEY,
    array_id  INTEGER,
    uid       INTEGER NOT NULL,
    submitted INTEGER NOT NULL,
    ended     INTEGER,  -- Null until the job has finished and its processes are gone.
    record    BLOB NOT NULL
  );
  CREATE INDEX jobs_by_end ON jobs (ended);
  CREATE INDEX jobs_by_array ON jobs (array_id) WHERE array_id IS NOT NULL;

  CREATE TABLE past_attempts (
    id        INTEGER NOT NULL,
    attempt   INTEGER NOT NULL,
    array_id  INTEGER,
    uid       INTEGER NOT NULL,
    submitted INTEGER NOT NULL,
    ended     INTEGER NOT NULL,
    record    BLOB NOT NULL,
    PRIMARY KEY (id, attempt)
  );
  CREATE INDEX past_attempts_by_end ON past_attempts (ended);
  CREATE INDEX past_attempts_by_array ON past_attempts (array_id) WHERE array_id IS NOT NULL;

  CREATE TABLE steps (
    job     INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    step    INTEGER NOT NULL,
    live    INTEGER NOT NULL,
    record  BLOB NOT NULL,
    PRIMARY KEY (job, attempt, step)
  );
  CREATE INDEX live_steps ON steps (job) WHERE live;

  CREATE TABLE payloads (high INTEGER NOT NULL, low INTEGER NOT NULL, content BLOB NOT NULL, PRIMARY KEY (high, low));
  CREATE TABLE nodes (name BLOB PRIMARY KEY, record BLOB NOT NULL);
  CREATE TABLE configs (
    version INTEGER PRIMARY KEY,
    created INTEGER NOT NULL,
    author  BLOB NOT NULL,
    reason  BLOB NOT NULL,
    record  BLOB NOT NULL
  );
  CREATE TABLE receipts (
    sequence INTEGER PRIMARY KEY,
    uid      INTEGER NOT NULL,
    high     INTEGER NOT NULL,
    low      INTEGER NOT NULL,
    reply    BLOB NOT NULL
  );
  CREATE TABLE tokens (high INTEGER NOT NULL, low INTEGER NOT NULL, role INTEGER NOT NULL, expires INTEGER NOT NULL);
  CREATE TABLE authority (private_key BLOB NOT NULL, certificate BLOB NOT NULL);
)sql",
                                 R"sql(
  CREATE TABLE accounts (one INTEGER PRIMARY KEY CHECK (one = 1), record BLOB NOT NULL);
  CREATE TABLE reservations (name BLOB PRIMARY KEY, record BLOB NOT NULL);
  CREATE TABLE usage (
    account        BLOB NOT NULL,
    user_name      BLOB NOT NULL,
    partition_name BLOB NOT NULL,
    qos            BLOB NOT NULL,
    record         BLOB NOT NULL,
    PRIMARY KEY (account, user_name, partition_name, qos)
  ) WITHOUT ROWID;
)sql",
                                 R"sql(
  -- An index holds all that a search tests, so that only wanted records are read. Those by name and user take a job
  -- in once, when it finishes.
  ALTER TABLE jobs ADD COLUMN name BLOB;
  ALTER TABLE jobs ADD COLUMN task INTEGER;  -- Null outside an array, and while its tasks are folded.
  DROP INDEX jobs_by_end;
  DROP INDEX jobs_by_array;
  CREATE INDEX jobs_by_end ON jobs (ended, submitted);
  CREATE INDEX jobs_by_array ON jobs (array_id, task) WHERE array_id IS NOT NULL;
  CREATE INDEX jobs_by_name ON jobs (name, ended, submitted, uid) WHERE ended IS NOT NULL;
  CREATE INDEX jobs_by_user ON jobs (uid, ended, submitted) WHERE ended IS NOT NULL;

  ALTER TABLE past_attempts ADD COLUMN name BLOB;
  ALTER TABLE past_attempts ADD COLUMN task INTEGER;
  CREATE INDEX past_attempts_by_name ON past_attempts (name, ended);
  CREATE INDEX past_attempts_by_user ON past_attempts (uid, ended);

  CREATE TABLE last_purged_job (id INTEGER NOT NULL);
  INSERT INTO last_purged_job VALUES (0);

  CREATE TABLE charges (id INTEGER PRIMARY KEY, record BLOB NOT NULL UNIQUE);
  CREATE TABLE spans (
    ended     INTEGER NOT NULL,
    job       INTEGER NOT NULL,
    attempt   INTEGER NOT NULL,
    eligible  INTEGER NOT NULL,
    started   INTEGER NOT NULL,
    suspended INTEGER NOT NULL,
    copies    INTEGER NOT NULL,
    charge    INTEGER NOT NULL,
    PRIMARY KEY (ended, job, attempt)
  ) WITHOUT ROWID;

  CREATE TABLE node_periods (
    node     BLOB NOT NULL,
    since    INTEGER NOT NULL,
    until    INTEGER,  -- Null while it lasts.
    down     INTEGER NOT NULL,
    capacity BLOB NOT NULL
  );
  CREATE INDEX node_periods_by_end ON node_periods (until, node);

  CREATE TABLE reservation_periods (
    name   BLOB NOT NULL,
    since  INTEGER NOT NULL,
    until  INTEGER NOT NULL,
    record BLOB NOT NULL,
    PRIMARY KEY (name, since)
  );
  CREATE INDEX reservation_periods_by_end ON reservation_periods (until);
)sql",
                                 R"sql(
  CREATE TABLE points (
    account   BLOB NOT NULL,
    user_name BLOB NOT NULL,
    used      INTEGER NOT NULL,  -- In ten-thousandths.
    PRIMARY KEY (account, user_name)
  ) WITHOUT ROWID;

  CREATE TABLE last_reservation (id INTEGER NOT NULL);
  INSERT INTO last_reservation VALUES (0);
)sql",
                                 R"sql(
  ALTER TABLE configs ADD COLUMN source_host BLOB;
  ALTER TABLE configs ADD COLUMN source_path BLOB;
  ALTER TABLE tokens ADD COLUMN issued INTEGER;
  ALTER TABLE tokens ADD COLUMN issuer BLOB;
  CREATE TABLE members (fingerprint BLOB PRIMARY KEY, record BLOB NOT NULL);
  CREATE TABLE events (
    sequence INTEGER PRIMARY KEY,
    at       INTEGER NOT NULL,
    kind     BLOB NOT NULL,
    actor    BLOB NOT NULL,
    record   BLOB NOT NULL
  );
)sql",
                                 R"sql(
  CREATE TABLE access_tokens (id BLOB PRIMARY KEY, record BLOB NOT NULL);

  -- These make it what a server can hold too.
  UPDATE jobs SET name = substr(name, 1, 255) WHERE length(name) > 255;
  UPDATE past_attempts SET name = substr(name, 1, 255) WHERE length(name) > 255;
  DROP INDEX live_steps;
  CREATE INDEX live_steps ON steps (job) WHERE live = 1;
  ALTER TABLE charges RENAME TO unique_charges;
  CREATE TABLE charges (id INTEGER PRIMARY KEY, record BLOB NOT NULL);
  INSERT INTO charges SELECT * FROM unique_charges;
  DROP TABLE unique_charges;
)sql"};
static_assert(kMigrations.size() == kNewestFormat);

}  // namespace

Result<std::int64_t> SqliteDatabase::format() {
  const auto version = number("PRAGMA user_version");
  TRY(version);
  const auto application = number("PRAGMA application_id");
  TRY(application);
  const auto tables = number("SELECT count(*) FROM sqlite_schema");
  TRY(tables);
  if (*tables != 0 && *application != kApplicationId) return damaged(location().path + " is not Slipway's store");
  TRY(check_format(location(), *version));
  return *version;
}

Result<> SqliteDatabase::prepare_tables(const Completion& complete) {
  const auto version = format();
  TRY(version);
  TRY(CommitCount::check(*this));
  // The pages that a large commit changes should fit into the cache, or some are written several times.
  TRY(run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -16000"));
  const auto migrate = [&]() -> Result<> {
    for (const char* const migration : std::span(kMigrations).subspan(*version)) {
      TRY(run_script(migration));
    }
    TRY(complete(*version));
    const std::string marks =
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, kNewestFormat);
    return run_script(marks.c_str());
  };
  if (*version != kNewestFormat) TRY(transaction(Access::load, migrate));
  take_over_checkpoints();
  return {};
}

}  // namespace slipway::store
