#include "sim/svg.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace slipway::sim {
namespace {

constexpr std::array kTypeClasses{"title", "heading", "body", "note"};
constexpr std::array kAnchors{"start", "middle", "end"};

constexpr std::string_view kStyle = R"(<style>
text { font-family: system-ui, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2933 }
.title { font-size: 21px; font-weight: 600 }
.heading { font-size: 13px; font-weight: 600 }
.body { font-size: 12px }
.note { font-size: 11px; fill: #66727f }
line { stroke: #e2e6eb }
polyline { fill: none; stroke-width: 1.8; stroke-linejoin: round; stroke-linecap: round }
</style>
<rect width="100%" height="100%" fill="white"/>
)";

// A file's name need not be UTF-8, which XML would refuse, so only printable ASCII is kept.
std::string escaped(std::string_view words) {
  std::string text;
  for (const char letter : words) {
    if (letter == '&' || letter == '<' || letter == '>') {
      text += fmt::format("&#{:d};", letter);
    } else {
      text += letter >= ' ' && letter <= '~' ? letter : '?';
    }
  }
  return text;
}

}  // namespace

Svg::Svg(double width, double height, std::string_view title)
    : text_(fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">)"
                        "\n<title>{2}</title>\n{3}",
                        width, height, escaped(title), kStyle)) {}

void Svg::text(Point at, std::string_view words, Type type, Anchor anchor) {
  text_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}" text-anchor="{}">{}</text>)", at.x, at.y,
                       kTypeClasses[std::to_underlying(type)], kAnchors[std::to_underlying(anchor)], escaped(words));
  text_ += '\n';
}

void Svg::bar(const Box& box, std::string_view colour) {
  text_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="2" fill="{}"/>)", box.left,
                       box.top, box.width, box.height, colour);
  text_ += '\n';
}

void Svg::rule(Point from, Point to) {
  text_ += fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>)", from.x, from.y, to.x, to.y);
  text_ += '\n';
}

void Svg::curve(std::span<const Point> points, std::string_view colour) {
  text_ += fmt::format(R"(<polyline stroke="{}" points=")", colour);
  for (const Point& point : points) {
    text_ += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
  }
  text_ += "\"/>\n";
}

}  // namespace slipway::sim
