#pragma once

#include <functional>
#include <map>

#include "controller/chronicle.hpp"
#include "controller/mailer.hpp"
#include "controller/marks.hpp"
#include "controller/queries/reader.hpp"

namespace slipway::controller {

// Makes batches durable on a thread of its own, while the core works on the next.
class Committer {
 public:
  // Called on that thread.
  struct Handlers {
    std::function<void(Result<std::vector<Encoded>>)> on_done;  // With the messages that may now be sent.
    // If given, a batch for which the disk is full or the store damaged is tried again and again, and this hears why.
    std::function<void(const Error&)> on_stall;
  };

  Committer(store::Store store, os::ClusterDir dir, Marks marks, Reader& reader, Handlers handlers)
      : store_(std::move(store)),
        dir_(std::move(dir)),
        marks_(std::move(marks)),
        reader_(&reader),
        handlers_(std::move(handlers)) {}

  void commit(Batch batch);

 private:
  void attempt(Batch batch);
  Result<> make_durable(const store::Writes& writes);
  Result<std::vector<Encoded>> make_known(Batch& batch);
  Result<std::string> order_for(Launch launch);
  Result<std::string> filled_in(Launch launch);
  Result<const std::string*> script(Key key);
  Result<std::vector<std::string>*> environment(Key key);
  Result<std::string> payload(Key key);

  store::Store store_;
  os::ClusterDir dir_;
  Marks marks_;
  Reader* reader_;
  Handlers handlers_;
  bool marks_are_saved_ = true;
  std::shared_ptr<const Settings> settings_;
  std::map<Key, std::string> recent_scripts_;
  std::map<Key, std::vector<std::string>> recent_environments_;
  std::size_t recent_bytes_ = 0;
  Chronicle chronicle_;
  Mailer mailer_;
  Worker worker_{"commits"};
};

}  // namespace slipway::controller
