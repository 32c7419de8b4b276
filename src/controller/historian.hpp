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

// Answers from the store on a thread of its own, since that may take long.
class Historian {
 public:
  // Called on that thread.
  using Answered = std::move_only_function<void(const Reply&)>;

  Historian(const char* name, store::Store store) : store_(std::move(store)), worker_(name) {}

  void ask(Viewpoint viewpoint, ListHistory query, Answered answered);
  void ask(Viewpoint viewpoint, SummarizeUsage query, Answered answered);

 private:
  void post(Answered answered, std::move_only_function<Reply()> work);

  store::Store store_;
  Worker worker_;
};

}  // namespace slipway::controller
