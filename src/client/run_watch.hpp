// Asks the controller one question again and again without blocking, through any restart of a daemon.
#pragma once

#include <functional>
#include <optional>

#include "model/requests/step.hpp"
#include "os/cluster_dir.hpp"
#include "os/fd.hpp"
#include "os/poller.hpp"

namespace slipway {

// The question is AwaitRun, AwaitJob, DescribeCluster or a page of ListJobs.
template <class Question>
class Watch {
 public:
  using Handler = std::function<void(const Result<typename Question::Reply>& answer)>;

  Watch(const os::ClusterDir& dir, Question question);

  // For each turn of the loop. The handler gets each answer, and each error but that of a daemon which is away.
  void watch(os::Poller& poller, Handler handler);

  // For how long no daemon has been there to ask.
  Duration time_unreachable() const;

 private:
  void ask();
  void take_answer(const Handler& handler);
  void note_absence();

  std::string door_;
  Question question_;
  os::Fd socket_;
  Duration next_attempt_{0};
  std::optional<Duration> unreachable_since_;
};

using RunWatch = Watch<AwaitRun>;

}  // namespace slipway
