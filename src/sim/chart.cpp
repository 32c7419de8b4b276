#include "sim/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/summary.hpp"
#include "sim/svg.hpp"

namespace slipway::sim {
namespace {

constexpr double kWidth = 1000;
constexpr double kMargin = 36;
constexpr double kRowHeight = 24;
constexpr double kPlotHeight = 180;
constexpr double kAxisWidth = 44;

// The first is for what was recorded. The others can be told apart by the colour-blind too.
constexpr std::array kColours{"#b4bcc6", "#e69f00", "#0072b2", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"};

constexpr double kMinute = 60;
constexpr double kHour = 3600;
constexpr double kDay = 86400;
constexpr std::array kWaitTicks{1.0, 10.0, kMinute, 10 * kMinute, kHour, 6 * kHour, kDay, 7 * kDay, 30 * kDay};

struct RunClass {
  const char* name;
  double below;
};
constexpr std::array kRunClasses{RunClass{"< 1 min", kMinute}, RunClass{"< 10 min", 10 * kMinute},
                                 RunClass{"< 1 h", kHour}, RunClass{"< 10 h", 10 * kHour},
                                 RunClass{"longer", HUGE_VAL}};

struct Series {
  std::string name;
  std::string_view colour;
  Summary summary;
  std::vector<Run> runs;
};

using Format = std::string (*)(double value);

std::string as_number(double value) {
  return fmt::format("{:g}", value);
}
std::string as_tenths(double value) {
  return fmt::format("{:.1f}", value);
}
std::string as_percent(double part) {
  return fmt::format("{:.3g}%", 100 * part);
}

// 1, 2 or 5 times a power of ten, so that at most `steps` of it reach `top`.
double round_step(double top, double steps) {
  const double power = std::pow(10, std::floor(std::log10(top / steps)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power * steps >= top) return factor * power;
  }
  return 10 * power;
}

// The same for a time, in the largest unit that suits.
double round_time_step(double top, double steps) {
  for (const double unit : {kDay, kHour, kMinute}) {
    if (top > unit * steps / 2) return unit * round_step(top / unit, steps);
  }
  return round_step(top, steps);
}

// Draws the heading and the level lines, and returns the value at the top.
double draw_frame(Svg& svg, const Box& plot, std::string_view heading, double most, double step, Format format) {
  svg.text({plot.left - kAxisWidth, plot.top - 18}, heading, Type::heading);
  const auto steps = static_cast<int>(std::ceil(most / step));
  for (int level = 0; level <= steps; ++level) {
    const double y = plot.at(0, static_cast<double>(level) / steps).y;
    svg.rule({plot.left, y}, {plot.right(), y});
    svg.text({plot.left - 8, y + 4}, level == 0 ? "0" : format(level * step), Type::note, Anchor::end);
  }
  return steps * step;
}

void draw_tick(Svg& svg, const Box& plot, double across, std::string_view label) {
  svg.text({plot.at(across, 0).x, plot.bottom() + 17}, label, Type::note, Anchor::middle);
}

// A table with a bar in each cell, which is also the legend.
void draw_figures(Svg& svg, double top, std::span<const Series> all) {
  struct Column {
    const char* heading;
    double Summary::* figure;
    Format format;
  };
  constexpr std::array kColumns{Column{"Mean bounded slowdown", &Summary::mean_slowdown, as_tenths},
                                Column{"Mean wait", &Summary::mean_wait, format_span},
                                Column{"Longest wait", &Summary::longest_wait, format_span},
                                Column{"Utilisation", &Summary::utilisation, as_percent}};
  double left = kMargin + 116;
  for (const Column& column : kColumns) {
    svg.text({left, top}, column.heading, Type::heading);
    double most = 1;
    for (const Series& series : all) {
      most = std::max(most, series.summary.*column.figure);
    }
    for (double y = top + kRowHeight; const Series& series : all) {
      const double figure = series.summary.*column.figure;
      const Box bar{left, y - 12, 130 * figure / most, 15};
      svg.bar(bar, series.colour);
      svg.text({bar.right() + 7, y}, column.format(figure), Type::body);
      y += kRowHeight;
    }
    left += 210;
  }
  for (double y = top + kRowHeight; const Series& series : all) {
    svg.bar({kMargin, y - 10, 11, 11}, series.colour);
    svg.text({kMargin + 18, y}, series.name, Type::body);
    y += kRowHeight;
  }
}

// The mean number of waiting jobs in each of many equal periods.
std::vector<double> queue_lengths(std::span<const Run> runs, Instant origin, double span) {
  std::vector<double> lengths(160);
  const double period = span / static_cast<double>(lengths.size());
  for (const Run& run : runs) {
    const double from = in_seconds(run.arrived - origin) / period;
    const double until = in_seconds(run.started() - origin) / period;
    for (auto index = static_cast<std::size_t>(from); index < lengths.size(); ++index) {
      const auto begin = static_cast<double>(index);
      if (begin >= until) break;
      lengths[index] += std::min(until, begin + 1) - std::max(from, begin);
    }
  }
  return lengths;
}

void draw_queue(Svg& svg, const Box& plot, std::span<const Series> all) {
  Instant origin = Instant::max();
  for (const Series& series : all) {
    if (!series.runs.empty()) origin = std::min(origin, series.runs.front().arrived);
  }
  double span = 1;
  for (const Series& series : all) {
    for (const Run& run : series.runs) {
      span = std::max(span, in_seconds(run.started() - origin));
    }
  }
  std::vector<std::vector<double>> lengths;
  double most = 1;
  for (const Series& series : all) {
    most = std::max(most, std::ranges::max(lengths.emplace_back(queue_lengths(series.runs, origin, span))));
  }

  const double top = draw_frame(svg, plot, "Jobs waiting, over time", most, round_step(most, 5), as_number);
  const double step = round_time_step(span, 10);
  for (int tick = 0; tick * step <= span; ++tick) {
    draw_tick(svg, plot, tick * step / span, tick == 0 ? "0" : format_span(tick * step));
  }
  for (std::size_t index = 0; index < all.size(); ++index) {
    std::vector<Point> points;
    for (const double length : lengths[index]) {
      const double middle = static_cast<double>(points.size()) + 0.5;
      points.push_back(plot.at(middle / static_cast<double>(lengths[index].size()), length / top));
    }
    svg.curve(points, all[index].colour);
  }
}

void draw_wait_shares(Svg& svg, const Box& plot, std::span<const Series> all) {
  constexpr int kSamples = 200;
  double longest = kMinute;
  for (const Series& series : all) {
    longest = std::max(longest, series.summary.longest_wait);
  }
  draw_frame(svg, plot, "Share of jobs that waited no longer than", 1, 0.25, as_percent);
  for (const double tick : kWaitTicks) {
    if (tick <= longest) draw_tick(svg, plot, std::log(tick) / std::log(longest), format_span(tick));
  }
  for (const Series& series : all) {
    const std::vector<double> waits = sorted_waits(series.runs);
    std::vector<Point> points;
    for (int sample = 0; sample <= kSamples && !waits.empty(); ++sample) {
      const double across = static_cast<double>(sample) / kSamples;
      const auto within = std::ranges::upper_bound(waits, std::pow(longest, across)) - waits.begin();
      points.push_back(plot.at(across, static_cast<double>(within) / static_cast<double>(waits.size())));
    }
    svg.curve(points, series.colour);
  }
}

std::array<double, kRunClasses.size()> mean_waits_by_class(std::span<const Run> runs) {
  std::array<double, kRunClasses.size()> means{};
  std::array<double, kRunClasses.size()> counts{};
  for (const Run& run : runs) {
    const auto index =
        std::ranges::upper_bound(kRunClasses, in_seconds(run.length), {}, &RunClass::below) - kRunClasses.begin();
    means[index] += (in_seconds(run.wait) - means[index]) / ++counts[index];
  }
  return means;
}

void draw_waits_by_class(Svg& svg, const Box& plot, std::span<const Series> all) {
  std::vector<std::array<double, kRunClasses.size()>> means;
  double most = 1;
  for (const Series& series : all) {
    most = std::max(most, std::ranges::max(means.emplace_back(mean_waits_by_class(series.runs))));
  }
  const double top = draw_frame(svg, plot, "Mean wait, by run time", most, round_time_step(most, 5), format_span);

  const double bar_width = 0.7 * plot.width / static_cast<double>(kRunClasses.size() * all.size());
  for (std::size_t group = 0; group < kRunClasses.size(); ++group) {
    const double middle = (static_cast<double>(group) + 0.5) / kRunClasses.size();
    draw_tick(svg, plot, middle, kRunClasses[group].name);
    double left = plot.at(middle, 0).x - (bar_width * static_cast<double>(all.size()) / 2);
    for (std::size_t index = 0; index < all.size(); ++index) {
      const double height = plot.height * means[index][group] / top;
      svg.bar({left + 1, plot.bottom() - height, bar_width - 2, height}, all[index].colour);
      left += bar_width;
    }
  }
}

}  // namespace

std::string draw_chart(std::string_view title, std::string_view subtitle, std::span<const Schedule> schedules) {
  std::vector<Series> all;
  for (std::size_t simulated = 0; const Schedule& schedule : schedules) {
    const std::size_t colour = schedule.is_recorded ? 0 : 1 + (simulated++ % (kColours.size() - 1));
    all.push_back({schedule.name, kColours[colour], summarize(schedule), runs_of(schedule)});
  }

  constexpr double kFiguresTop = 112;
  constexpr double kPlotGap = 80;
  const Box wide{kMargin + kAxisWidth, kFiguresTop + (kRowHeight * static_cast<double>(all.size())) + 68,
                 kWidth - (2 * kMargin) - kAxisWidth, kPlotHeight};
  const Box left{wide.left, wide.bottom() + kPlotGap, (wide.width - kPlotGap) / 2, kPlotHeight};
  const Box right{left.right() + kPlotGap, left.top, left.width, kPlotHeight};

  Svg svg(kWidth, left.bottom() + 48, title);
  svg.text({kMargin, 48}, title, Type::title);
  svg.text({kMargin, 70}, subtitle, Type::note);
  draw_figures(svg, kFiguresTop, all);
  draw_queue(svg, wide, all);
  draw_wait_shares(svg, left, all);
  draw_waits_by_class(svg, right, all);
  return svg.finish();
}

}  // namespace slipway::sim
