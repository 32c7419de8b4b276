#include "store/sqlite/checkpointer.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "os/files.hpp"
#include "store/sqlite/sqlite_database.hpp"

namespace slipway::store {
namespace {

// A short log syncs fastest, since it is written over and does not grow. A long one saves copying a page many times.
constexpr std::int64_t kShortLog = 1000;
constexpr std::int64_t kLongLog = 16'000;
constexpr std::int64_t kCommitsInALog = 20;
constexpr std::int64_t kOverlongLog = 4 * kLongLog;

std::int64_t copy_log_of(const std::string& path) {
  if (!os::exists(path)) return 0;
  auto database = SqliteDatabase::open(path);
  return database && (*database)->run("PRAGMA synchronous = FULL") ? (*database)->checkpoint() : 0;
}

}  // namespace

void Checkpointer::after_commit(SqliteDatabase& writer) {
  const std::int64_t before = std::exchange(log_pages_, writer.log_pages());
  const std::int64_t added = log_pages_ < before ? log_pages_ : log_pages_ - before;
  const bool is_overlong = log_pages_ > kOverlongLog;

  if (copied_pages_.valid()) {
    if (!is_overlong && copied_pages_.wait_for(std::chrono::seconds{0}) != std::future_status::ready) return;
    const std::int64_t left = log_pages_ - copied_pages_.get();
    if (is_overlong || left <= std::max(kShortLog / 2, 2 * added)) {
      writer.checkpoint();
      return;
    }
  } else if (log_pages_ < std::clamp(kCommitsInALog * added, kShortLog, kLongLog)) {
    return;
  }
  copied_pages_ = std::async(std::launch::async, copy_log_of, writer.location().path);
}

}  // namespace slipway::store
