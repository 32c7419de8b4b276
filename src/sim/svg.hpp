// The little of SVG that charts need.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace slipway::sim {

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }

  // `across` and `up` go from 0 to 1, from the lower left corner.
  Point at(double across, double up) const { return {left + (across * width), bottom() - (up * height)}; }
};

enum class Type : std::uint8_t { title, heading, body, note };
enum class Anchor : std::uint8_t { start, middle, end };

class Svg {
 public:
  Svg(double width, double height, std::string_view title);

  void text(Point at, std::string_view words, Type type, Anchor anchor = Anchor::start);
  void bar(const Box& box, std::string_view colour);
  void rule(Point from, Point to);
  void curve(std::span<const Point> points, std::string_view colour);

  std::string finish() const { return text_ + "</svg>\n"; }

 private:
  std::string text_;
};

}  // namespace slipway::sim
