#pragma once

#include "model/requests/step.hpp"
#include "wire/schema/step.hpp"

namespace slipway::wire {

void fields(auto& f, StepCreated& created) {
  f(1, created.step);
  f(2, created.job);
  f(3, created.pass);
  f(4, created.kill_on_bad_exit);
}

void fields(auto& f, CreateStep& request) {
  f(1, request.job);
  f(2, request.spec);
  f(3, request.immediate);
}

void fields(auto& f, SignalStep& request) {
  f(1, request.job);
  f(2, request.step);
  f(3, request.signal);
}

void fields(auto& f, ReleaseJob& request) {
  f(1, request.job);
  f(2, request.exit);
}

void fields(auto& f, VisitOpened& opened) {
  f(1, opened.run);
  f(2, opened.node);
  f(3, opened.pass);
}

void fields(auto& f, OpenVisit& request) {
  f(1, request.job);
  f(2, request.node);
  f(3, request.purpose);
}

void fields(auto& f, RunProgress& progress) {
  f(1, progress.reached);
  f(2, progress.job);
  f(3, progress.step);
  f(4, progress.cluster);
}

void fields(auto& f, AwaitRun& request) {
  f(1, request.job);
  f(2, request.step);
  f(3, request.until);
}

void fields(auto& f, Measurement& measurement) {
  f(1, measurement.step);
  f(2, measurement.processes);
  f(3, measurement.usage);
  f(4, measurement.memory_kib);
  f(5, measurement.peak_virtual_kib);
  f(6, measurement.major_faults);
  f(7, measurement.bytes_read);
  f(8, measurement.bytes_written);
}

void fields(auto& f, GpuUse& use) {
  f(1, use.uuid);
  f(2, use.percent);
  f(3, use.memory);
  f(4, use.idle);
}

void fields(auto& f, Measurements& measurements) {
  f(1, measurements.steps);
  f(2, measurements.gpus);
}

void fields(auto& f, MeasureJob& request) {
  f(1, request.job);
  f(2, request.node);
}

}  // namespace slipway::wire
