#pragma once

#include <memory>

#include "controller/worker.hpp"
#include "model/caller.hpp"
#include "store/store.hpp"

namespace slipway::controller {

// What an answer from the history needs besides the store, as of the moment of asking.
struct Viewpoint {
  Caller caller;
  std::shared_ptr<const Settings> settings;
  std::shared_ptr<const Accounts> accounts;
};

template <class Asked>
concept AskedOfHistory =
    std::is_same_v<Asked, ListHistory> || std::is_same_v<Asked, SummarizeUsage> || std::is_same_v<Asked, FetchConfig> ||
    std::is_same_v<Asked, ListConfigs> || std::is_same_v<Asked, ListEvents> || std::is_same_v<Asked, ExamineStore>;

// Answers from the store on a thread of its own, since that may take long.
class Historian {
 public:
  // Called on that thread.
  using Answered = std::move_only_function<void(const Reply&)>;

  Historian(const char* name, store::Store store) : store_(std::move(store)), worker_(name) {}

  // Whether it is for a historian, and if so whether it may take long.
  static bool knows(const Query& query);
  static bool is_survey(const Query& query);

  void ask(Viewpoint viewpoint, Query query, Answered answered);

 private:
  store::Store store_;
  Worker worker_;
};

}  // namespace slipway::controller
