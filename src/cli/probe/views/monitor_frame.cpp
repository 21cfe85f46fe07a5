#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/probe/views/cpu_views.hpp"
#include "cli/probe/views/monitor_views.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/text/escape.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::cli::probe {
namespace {

using Lines = std::vector<std::string>;
using ByClass = std::map<std::optional<cpu::CoreClass>, std::vector<CpuReading>, std::greater<>>;

constexpr std::size_t column_gap = 2;
constexpr std::size_t shortest_bar = 4;
constexpr std::size_t longest_bar = 60;
constexpr std::size_t most_thread_lines = 12;

/// Printable, and cut between characters. A byte is never less than a cell, so it fits.
std::string fitted(std::string_view line, std::size_t width) {
  std::string shown = text::printable(line);
  while (width > 0 && width < shown.size() && (static_cast<unsigned char>(shown[width]) & 0xc0) == 0x80)
    --width;
  shown.resize(std::min(width, shown.size()));
  return shown;
}

/// Each share has its own letter, so that the bar reads without colour too.
std::string bar_of(const CpuReading& one, std::size_t length, bool colour) {
  if (!one.usage) return fmt::format("{:{}.{}}", one.online ? "" : "offline", length, length);
  struct Share {
    double percent;
    char letter;
    const char* style;
  };
  const Share shares[] = {{one.usage->user, '#', "\x1b[32m"},
                          {one.usage->kernel, '=', "\x1b[31m"},
                          {one.usage->steal.value_or(0), '~', "\x1b[36m"}};
  std::string bar;
  double sum = 0;
  std::size_t filled = 0;
  for (const Share& share : shares) {
    sum += share.percent;
    const auto end =
        std::min(length, static_cast<std::size_t>(std::lround(sum / 100 * static_cast<double>(length))));
    if (end <= filled) continue;
    bar.append(colour ? share.style : "").append(end - filled, share.letter).append(colour ? "\x1b[0m" : "");
    filled = end;
  }
  return bar.append(length - filled, ' ');
}

/// How the CPUs' cells are set side by side.
struct Grid {
  std::size_t columns = 1;
  std::size_t number_width = 1;
  std::size_t bar = shortest_bar;
  bool clocks = false;
  bool caps = false;

  std::size_t width_beside_bar() const { return number_width + 8 + (clocks ? 10 : 0) + (caps ? 14 : 0); }
  std::size_t rows_for(std::size_t cells) const { return (cells + columns - 1) / columns; }

  std::string cell(const CpuReading& one, bool colour) const {
    std::string text = fmt::format("{:{}} [{}] {:>4}", one.cpu, number_width, bar_of(one, bar, colour),
                                   one.usage ? fmt::format("{:.0f}%", one.usage->busy) : "-");
    if (clocks) text += fmt::format("{:>10}", one.clock.khz ? cpu::format_khz(*one.clock.khz) : "");
    if (caps)
      text +=
          fmt::format("{:>14}", one.clock.capped_khz ? "cap " + cpu::format_khz(*one.clock.capped_khz) : "");
    return text;
  }
};

/// The fewest columns that fit the height. Caps, then clocks, give way to more columns.
Grid choose_grid(const ByClass& classes, std::size_t width, std::size_t height) {
  Grid grid;
  for (const auto& [core_class, cpus] : classes) {
    for (const CpuReading& one : cpus) {
      grid.number_width = std::max(grid.number_width, std::to_string(one.cpu).size());
      grid.clocks = grid.clocks || one.clock.khz;
      grid.caps = grid.caps || one.clock.capped_khz;
    }
  }
  const auto room_in = [&](std::size_t columns) { return (width + column_gap) / columns; };
  const auto fits = [&](const Grid& g) {
    return room_in(g.columns) >= g.width_beside_bar() + shortest_bar + column_gap;
  };
  for (Grid next = grid;; ++next.columns) {
    if (!fits(next)) next.caps = false;
    if (!fits(next)) next.clocks = false;
    if (!fits(next)) break;
    grid = next;
    grid.bar = std::min(longest_bar, room_in(grid.columns) - column_gap - grid.width_beside_bar());
    std::size_t lines = 0;
    for (const auto& [core_class, cpus] : classes) lines += 2 + grid.rows_for(cpus.size());
    if (lines <= height) break;
  }
  return grid;
}

std::string class_heading(const cpu::Info& info, const std::vector<CpuReading>& cpus, bool has_classes) {
  const auto core_class = cpus.front().core_class;
  std::string heading(core_class ? to_string(*core_class) : has_classes ? "unknown class" : "all cores");
  const cpu::Cpu* first = info.find(cpus.front().cpu);
  const auto like_first = [&](const CpuReading& one) {
    const cpu::Cpu* other = info.find(one.cpu);
    return first != nullptr && other != nullptr && other->microarchitecture == first->microarchitecture;
  };
  if (std::all_of(cpus.begin(), cpus.end(), like_first) && !first->microarchitecture.empty()) {
    heading += " (" + first->microarchitecture + ")";
  }
  double sum = 0;
  int measured = 0;
  for (const CpuReading& one : cpus) {
    sum += one.usage ? one.usage->busy : 0;
    measured += one.usage ? 1 : 0;
  }
  return measured == 0 || !has_classes ? heading : fmt::format("{}  {:.0f}% busy", heading, sum / measured);
}

Lines summary_lines(const Reading& reading) {
  std::string usage = reading.usage ? "no reading yet" : "usage unknown";
  if (reading.usage && reading.usage->total) {
    const cpu::Usage& u = *reading.usage->total;
    usage = fmt::format("{:.0f}% busy: # user {:.0f}%, = kernel {:.0f}%", u.busy, u.user, u.kernel);
    if (u.irq) usage += fmt::format(" (irq {:.0f}%)", *u.irq);
    if (u.steal) usage += fmt::format(", ~ steal {:.0f}%", *u.steal);
    if (u.iowait) usage += fmt::format("; iowait {:.0f}%", *u.iowait);
  }
  std::string more;
  const auto add = [&more](const std::string& part) { more.append(more.empty() ? "" : ", ").append(part); };
  const cpu::SensorSample& sensors = reading.sensors;
  if (sensors.throttled == true) add("THROTTLED");
  if (!sensors.temperatures.empty()) {
    add(fmt::format("{:.0f} \xc2\xb0{} at {}", sensors.temperatures[0].celsius, 'C',
                    sensors.temperatures[0].sensor));
  }
  if (!reading.usage) return {usage, more};
  const cpu::SystemCounters& s = reading.usage->system;
  if (s.context_switches) add(text::format_count(std::llround(*s.context_switches)) + " switches/s");
  if (s.interrupts) add(text::format_count(std::llround(*s.interrupts)) + " interrupts/s");
  if (s.runnable_threads) add(text::format_count(*s.runnable_threads) + " runnable");
  if (s.available_bytes) add(text::format_bytes(*s.available_bytes) + " available");
  return {usage, more};
}

Lines gpu_lines(const Reading& reading, const Screen& screen) {
  if (!reading.gpu) return {};
  const GpuReading& gpu = *reading.gpu;
  const std::size_t length =
      std::clamp(screen.width - std::min<std::size_t>(screen.width, 19), shortest_bar, longest_bar);
  const CpuReading as_cpu{.usage = cpu::Usage{.user = gpu.busy.value_or(0)}};
  std::string load = fmt::format("  [{}] {:>4}", bar_of(as_cpu, length, false),
                                 gpu.busy ? fmt::format("{:.0f}%", *gpu.busy) : "-");
  if (gpu.hertz) load += fmt::format("{:>10}", cpu::format_khz(std::llround(*gpu.hertz / 1000)));
  Lines lines = {
      "",
      emphasised(fitted(gpu.name.empty() ? "GPU" : "GPU (" + gpu.name + ")", screen.width), screen.colour),
      fitted(load, screen.width)};
  if (gpu.read_bytes && gpu.written_bytes) {
    lines.push_back(
        fitted(fmt::format("  reads {}/s, writes {}/s", text::format_bytes(std::llround(*gpu.read_bytes)),
                           text::format_bytes(std::llround(*gpu.written_bytes))),
               screen.width));
  }
  return lines;
}

Lines process_lines(const cpu::Info& info, const Reading& reading, const Screen& screen) {
  if (!reading.process) return {};
  const Table threads = for_people(
      thread_table(info, reading).head(std::clamp<std::size_t>(screen.height / 3, 1, most_thread_lines)));
  std::vector<std::string> names;
  for (const Column& column : threads.columns()) {
    if (column.name != "ts") names.push_back(column.name);
  }
  const Table shown = *threads.with_columns(names);
  const std::string text = *to_string(shown, {Format::table, screen.width, screen.colour});
  Lines lines = {""};
  for (std::string_view rest = text; !rest.empty();) lines.emplace_back(cpu::take_until(rest, '\n'));
  return lines;
}

}  // namespace

std::vector<std::string> monitor_frame(const cpu::Info& info, const Reading& reading, const Screen& screen) {
  Lines lines = {emphasised(fitted(info.chip.empty() ? "CPU" : info.chip, screen.width), screen.colour)};
  for (const std::string& line : summary_lines(reading)) lines.push_back(fitted(line, screen.width));

  ByClass classes;
  for (const CpuReading& one : readings_by_cpu(info, reading)) classes[one.core_class].push_back(one);
  Lines below = gpu_lines(reading, screen);
  for (std::string& line : process_lines(info, reading, screen)) below.push_back(std::move(line));
  const Grid grid = choose_grid(classes, screen.width,
                                screen.height - std::min(screen.height, lines.size() + below.size()));
  for (const auto& [core_class, cpus] : classes) {
    lines.emplace_back();
    lines.push_back(
        emphasised(fitted(class_heading(info, cpus, classes.size() > 1), screen.width), screen.colour));
    const std::size_t rows = grid.rows_for(cpus.size());
    for (std::size_t row = 0; row < rows; ++row) {
      std::string& line = lines.emplace_back();
      for (std::size_t i = row; i < cpus.size(); i += rows)
        line.append(i == row ? 0 : column_gap, ' ') += grid.cell(cpus[i], screen.colour);
    }
  }
  lines.insert(lines.end(), below.begin(), below.end());

  if (lines.size() > screen.height) {
    lines.resize(std::max<std::size_t>(screen.height, 1));
    lines.back() = fitted("... a larger window shows the rest", screen.width);
  } else if (!reading.gaps.empty() && lines.size() + 1 + reading.gaps.size() <= screen.height) {
    lines.emplace_back();
    for (const cpu::Gap& gap : reading.gaps)
      lines.push_back(fitted(gap.fact + " unknown: " + gap.reason, screen.width));
  }
  return lines;
}

}  // namespace zonetrace::cli::probe
