#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "cli/probe/views/cpu_views.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/text/escape.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::cli::probe {
namespace {

using cpu::Cpu;
using Cpus = std::vector<Cpu>;

constexpr std::size_t label_width = 10;
constexpr std::size_t widest_prose = 100;

/// Lines of a label and a value that wraps beside it.
struct LabelledLines {
  /// Of the terminal; 0 if there is none.
  std::size_t width;
  std::string text;

  void add(std::string_view label, std::string_view value, std::size_t hanging_indent = 0) {
    const std::size_t room = width == 0 ? widest_prose : std::min(width, widest_prose);
    const std::string shown = text::printable(value);
    std::string line = fmt::format("{:{}}", label, label_width - 1);
    std::string_view rest = shown;
    for (std::string_view word; !(word = cpu::take_word(rest)).empty();) {
      if (line.size() >= label_width && line.size() + 1 + word.size() > room) {
        text.append(line).append("\n");
        line.assign(label_width - 1 + hanging_indent, ' ');
      }
      line.append(" ").append(word);
    }
    text.append(line).append("\n");
  }
};

template <class Number>
std::set<Number> values_of(const Cpus& cpus, std::optional<Number> Cpu::*member) {
  std::set<Number> values;
  for (const Cpu& one : cpus) {
    if (one.*member) values.insert(*(one.*member));
  }
  return values;
}

/// "997-1024" or "5.00-5.20 GHz".
template <class Number, class Format>
Value span_of(const Cpus& cpus, std::optional<Number> Cpu::*member, Format format) {
  const std::set<Number> values = values_of(cpus, member);
  if (values.empty()) return {};
  std::string least = format(*values.begin());
  const std::string most = format(*values.rbegin());
  if (least == most) return most;
  const std::size_t unit = least.find(' ');
  if (unit != std::string::npos && most.ends_with(least.substr(unit))) least.erase(unit);
  return least + "-" + most;
}

std::string design_of(const Cpu& one) {
  if (one.microarchitecture.empty()) return "unknown";
  if (one.alias.empty()) return std::string(cpu::trim(one.vendor + " " + one.microarchitecture));
  if (cpu::contains(one.alias, one.microarchitecture)) return one.vendor + " " + one.alias;
  return fmt::format("{} {} ({})", one.vendor, one.alias, one.microarchitecture);
}

/// A row for each class and design, fastest first, less the columns that no row fills.
Table kinds_table(const cpu::Info& info) {
  using Kind = std::pair<std::optional<cpu::CoreClass>, std::string>;
  std::map<Kind, Cpus> by_kind;
  for (const Cpu& one : info.cpus) by_kind[{one.core_class, design_of(one)}].push_back(one);
  std::vector<std::pair<Kind, Cpus>> kinds(by_kind.begin(), by_kind.end());
  std::sort(kinds.begin(), kinds.end(), [](const auto& a, const auto& b) {
    return std::tie(b.first.first, a.second.front().id) < std::tie(a.first.first, b.second.front().id);
  });

  TableBuilder rows({{"class"}, {"cpus"}, {"design"}, {"min"}, {"base"}, {"max"}, {"capacity"}});
  for (const auto& [kind, cpus] : kinds) {
    cpu::CpuList ids;
    for (const Cpu& one : cpus) ids.push_back(one.id);
    rows.add_row({class_value(kind.first), cpu::format_cpu_list(ids), kind.second,
                  span_of(cpus, &Cpu::min_khz, cpu::format_khz),
                  span_of(cpus, &Cpu::base_khz, cpu::format_khz),
                  span_of(cpus, &Cpu::max_khz, cpu::format_khz),
                  span_of(cpus, &Cpu::capacity, [](int value) { return std::to_string(value); })});
  }
  return without_empty_columns(std::move(rows).finish());
}

std::string counts_of(const Cpus& cpus) {
  const auto count = [](std::size_t n, std::string_view noun) {
    return text::format_count(static_cast<std::int64_t>(n), noun);
  };
  std::string line = count(cpus.size(), "CPU");
  // Offline CPUs hide their cores, and a part would pass for the whole.
  if (std::ranges::all_of(cpus, [](const Cpu& one) { return one.core.has_value(); })) {
    const std::size_t cores = values_of(cpus, &Cpu::core).size();
    line += " on " + count(cores, "core") + (cores < cpus.size() ? " with SMT" : "");
  }
  const std::size_t packages = values_of(cpus, &Cpu::package).size();
  if (packages > 1) line += ", in " + count(packages, "package");
  cpu::CpuList offline;
  for (const Cpu& one : cpus) {
    if (!one.online) offline.push_back(one.id);
  }
  return offline.empty() ? line : line + "; " + cpu::name_cpus(offline) + " offline";
}

std::string classes_of(const cpu::Info& info) {
  std::string line;
  for (const auto core_class :
       {cpu::CoreClass::prime, cpu::CoreClass::performance, cpu::CoreClass::efficiency}) {
    const std::size_t count = info.cpus_of(core_class).size();
    if (count != 0) line += fmt::format("{} {}, ", count, to_string(core_class));
  }
  if (!line.empty()) return line + "by " + info.class_evidence;
  for (const Cpu& one : info.cpus) {
    if (cpu::contains(one.class_reason, "alike")) return "none: " + one.class_reason;
  }
  return "unknown: too little is known of the cores";
}

void add_caches(LabelledLines& lines, const cpu::Info& info) {
  struct Alike {
    int count = 0;
    std::set<int> cpus;
  };
  std::map<std::string, std::map<std::optional<std::int64_t>, Alike, std::greater<>>> kinds;
  for (const cpu::Cache& cache : info.caches) {
    const std::string_view suffix =
        cache.type == cpu::CacheType::unified ? "" : to_string(cache.type).substr(0, 1);
    Alike& alike = kinds[fmt::format("L{}{}", cache.level, suffix)][cache.bytes];
    ++alike.count;
    alike.cpus.insert(cache.cpus.begin(), cache.cpus.end());
  }
  for (const auto& [label, sizes] : kinds) {
    std::string line;
    for (const auto& [bytes, alike] : sizes) {
      line += fmt::format("{}{} x {}", line.empty() ? "" : ", ", alike.count,
                          bytes ? text::format_bytes(*bytes) : "unknown size");
      if (sizes.size() > 1)
        line += " (" + cpu::name_cpus(cpu::CpuList(alike.cpus.begin(), alike.cpus.end())) + ")";
    }
    lines.add(label, line);
  }
}

void add_limits(LabelledLines& lines, const cpu::Info& info, const cpu::Limits& limits) {
  if (!limits.allowed && !limits.quota) return;
  std::string line;
  if (limits.allowed)
    line =
        limits.allowed->size() >= info.cpus.size() ? "every CPU" : "only " + cpu::name_cpus(*limits.allowed);
  if (limits.quota)
    line += fmt::format("{}the cgroup's quota is the time of {:.3g} CPUs", line.empty() ? "" : "; ",
                        *limits.quota);
  lines.add("Allowed", line);
}

}  // namespace

void add_gap(std::vector<cpu::Gap>& gaps, const cpu::Gap& gap) {
  const auto same = std::ranges::find(gaps, gap.reason, &cpu::Gap::reason);
  if (same == gaps.end()) return gaps.push_back(gap);
  same->fact += ", " + gap.fact;
}

Table without_empty_columns(const Table& table, std::string_view kept) {
  std::vector<std::string> filled;
  for (std::size_t column = 0; column < table.columns().size(); ++column) {
    std::size_t row = 0;
    while (row < table.row_count() && table.at(row, column).is_null()) ++row;
    const std::string& name = table.columns()[column].name;
    if (row < table.row_count() || name == kept) filled.push_back(name);
  }
  return *table.with_columns(filled);
}

std::string cpu_page(const cpu::Info& info, const cpu::Limits& limits, const WriteOptions& options) {
  std::string title = info.chip.empty() ? "Unnamed chip" : info.chip;
  if (!info.device.empty()) title += " in " + info.device;
  if (!info.architecture.empty()) title += " (" + info.architecture + ")";

  LabelledLines head{options.width};
  head.add("CPUs", counts_of(info.cpus));
  head.add("Classes", classes_of(info));
  add_limits(head, info, limits);

  LabelledLines details{options.width};
  add_caches(details, info);
  std::string features;
  for (const cpu::Feature& feature : info.features) features.append(feature.name).append(" ");
  if (!features.empty()) details.add("Features", features);
  const Value bogomips =
      span_of(info.cpus, &Cpu::bogomips, [](double value) { return fmt::format("{:.2f}", value); });
  if (bogomips.is_text()) details.add("BogoMIPS", bogomips.text() + " (no measure of speed)");
  std::vector<cpu::Gap> gaps;
  for (const cpu::Gap& gap : info.gaps) add_gap(gaps, gap);
  for (const cpu::Gap& gap : gaps)
    details.add(&gap == gaps.data() ? "Unknown" : "", gap.fact + ": " + gap.reason, 2);

  return emphasised(text::printable(title), options.colour) + "\n" + head.text + "\n" +
         *to_string(kinds_table(info), options) + "\n" + details.text;
}

}  // namespace zonetrace::cli::probe
