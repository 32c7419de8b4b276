#include "wire/streams.hpp"

#include "model/task_stream.hpp"
#include "wire/schema/job.hpp"

namespace slipway::wire {

void fields(auto& f, OpenStream& open) {
  f(1, open.node);
  f(2, open.run);
  f(3, open.pass);
}

void fields(auto& f, StreamOpened& opened) {
  f(1, opened.stream);
  f(2, opened.target);
}

void fields(auto& f, StreamFrame& frame) {
  f(1, frame.stream);
  f(2, frame.frame);
}

void fields(auto& f, StreamClosed& closed) {
  f(1, closed.stream);
}

void fields(auto& f, WindowSize& size) {
  f(1, size.rows);
  f(2, size.columns);
}

void fields(auto& f, Route& route) {
  f(1, route.to_client);
  f(2, route.path);
}

void fields(auto& f, TaskCommand& command) {
  f(1, command.arguments);
  f(2, command.input);
  f(3, command.output);
  f(4, command.error);
  f(5, command.terminal);
}

void fields(auto& f, StartTasks& start) {
  f(1, start.tasks);
  f(2, start.environment);
  f(3, start.login_environment);
  f(4, start.directory);
  f(5, start.umask);
  f(6, start.append);
  f(7, start.window);
  f(8, start.terminal_modes);
  f(9, start.managers);
  f(10, start.report_binding);
  f(11, start.task_prolog);
  f(12, start.task_epilog);
  f(13, start.container);
  f(14, start.last_bytes);
}

void fields(auto& f, TaskInput& input) {
  f(1, input.bytes);
}

void fields(auto& f, SignalTasks& request) {
  f(1, request.signal);
}

void fields(auto& f, StopTasks& request) {
  f(1, request.at_once);
}

void fields(auto& f, Contribution& contribution) {
  f(1, contribution.bytes);
}

void fields(auto& f, Gathered& gathered) {
  f(1, gathered.contributions);
}

void fields(auto& f, TaskOutput& output) {
  f(1, output.rank);
  f(2, output.is_error);
  f(3, output.bytes);
}

void fields(auto& f, InputTaken& taken) {
  f(1, taken.bytes);
  f(2, taken.closed);
}

void fields(auto& f, TaskExit& exit) {
  f(1, exit.rank);
  f(2, exit.exit);
  f(3, exit.out_of_memory);
}

void fields(auto& f, AbortRequest& request) {
  f(1, request.rank);
  f(2, request.code);
}

void fields(auto& f, TasksEnding& ending) {
  f(1, ending.cause);
}

void fields(auto& f, Notice& notice) {
  f(1, notice.line);
}

void fields(auto& f, TasksFinished& finished) {
  f(1, finished.cause);
  f(2, finished.detail);
}

template <>
inline constexpr bool kComesFromUsers<ToTasks> = true;

WIRE_TYPE(OpenStream);
WIRE_TYPE(BetweenAgents);
WIRE_TYPE(ToTasks);
WIRE_TYPE(FromTasks);

}  // namespace slipway::wire
