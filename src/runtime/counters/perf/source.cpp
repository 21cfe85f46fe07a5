#include "runtime/counters/perf/source.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "runtime/counters/perf/session.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::counters::perf {
namespace {

constexpr std::pair<std::string_view, std::string_view> derived_counters[] = {
    {"cpu.busy", "100 * cpu.time / elapsed_ns"},
    {"cpu.ipc", "cpu.instructions / cpu.cycles"},
    {"cpu.clock", "1000000000 * cpu.cycles / cpu.time"},
    {"cpu.cache_miss_rate", "100 * cpu.cache_misses / cpu.cache_references"},
    {"cpu.branch_miss_rate", "100 * cpu.branch_misses / cpu.branches"},
};

/// A group runs whole or not at all, and many phones leave programs no more counters than this.
constexpr std::size_t most_hardware_members = 3;

std::vector<int> threads_in_scope(const Machine& machine, const Options& options) {
  const int pid = static_cast<int>(options.pid);
  std::vector<int> tids;
  if (options.scope == Scope::process) {
    for (const std::string& name :
         machine.files.list("proc/" + (pid != 0 ? std::to_string(pid) : "self") + "/task")) {
      if (const auto tid = cpu::parse_integer(name, 1, INT32_MAX)) tids.push_back(static_cast<int>(*tid));
    }
  }
  return tids.empty() ? std::vector{pid} : tids;
}

/// Where one copy of an event counts. The sites of an event do not overlap, and cover every CPU.
struct Site {
  /// Null for software events.
  const Pmu* pmu = nullptr;
  /// -1 for all of the PMU's.
  int cpu = -1;
  std::optional<cpu::CoreClass> core_class;
};

/// One site for `pmu`. With `classes`, one for each CPU if it serves several classes, as the one PMU
/// of Qualcomm's chips does.
void add_sites(const Pmu* pmu, const cpu::Info* classes, std::vector<Site>& sites) {
  if (classes == nullptr) return sites.push_back({pmu});
  std::vector<Site> each;
  for (const cpu::Cpu& one : classes->cpus) {
    if (pmu == nullptr || pmu->cpus.empty() || std::count(pmu->cpus.begin(), pmu->cpus.end(), one.id) > 0)
      each.push_back({pmu, one.id, one.core_class});
  }
  const auto differs = [&](const Site& site) { return site.core_class != each.front().core_class; };
  if (std::any_of(each.begin(), each.end(), differs)) {
    sites.insert(sites.end(), each.begin(), each.end());
  } else {
    sites.push_back({pmu, -1, each.empty() ? std::nullopt : each.front().core_class});
  }
}

/// Opens every input on every thread in scope and every PMU, and starts them.
class Opener {
 public:
  Opener(const Machine& machine, const Options& options)
      : machine_(machine), options_(options), user_only_(options.user_only) {}

  Opened open(std::span<const Pmu> pmus, std::span<const Source::Input> inputs) {
    const bool by_class = std::any_of(inputs.begin(), inputs.end(),
                                      [](const Source::Input& input) { return input.core_class; });
    const cpu::Info* classes = by_class ? &machine_.cpu_info() : nullptr;
    add_sites(nullptr, classes, sites_);
    for (const Pmu& pmu : pmus) add_sites(&pmu, classes, sites_);
    for (const Source::Input& input : inputs) place_of(input.name);
    if (by_class) place_of("cpu.time");
    errors_.resize(events_.size() * sites_.size());

    const std::vector<std::vector<std::size_t>> teams = form_teams();
    for (const int tid : threads_in_scope(machine_, options_)) {
      for (std::size_t site = 0; site < sites_.size(); ++site) {
        for (const std::vector<std::size_t>& team : teams) open_whole_team(team, site, tid);
      }
    }

    Opened opened;
    std::vector<Sum> sums;
    for (const Source::Input& input : inputs) {
      const std::size_t event = place_of(input.name);
      Sum& sum = sums.emplace_back(Sum{cells_of(event, input.core_class)});
      if (input.core_class) {
        sum.all_cells = cells_of(event, std::nullopt);
        std::erase_if(sum.all_cells, [&](std::uint32_t cell) { return errors_[cell] != 0; });
        sum.time_cells = cells_of(place_of("cpu.time"), input.core_class);
      }
      opened.lacks.push_back(lack_of(input, sum));
    }
    if (std::any_of(opened.lacks.begin(), opened.lacks.end(), [](const Lack& lack) { return bool(lack); }))
      return opened;
    for (const Group& group : groups_) {
      if (options_.scope == Scope::command) break;
      if (const int result = group.members.front().call_with_value(request_enable, whole_group); result < 0)
        return Opened::refused(inputs.size(), {"the kernel would not start it: " + error_text(-result)});
    }
    if (user_only_ && !options_.user_only) {
      opened.notes.push_back("events in the kernel are left out, as it allows no more; to count them: " +
                             explain_user_only(machine_, options_).remedy);
    }
    opened.session = make_session(std::move(groups_), std::move(sums), errors_.size());
    return opened;
  }

 private:
  std::size_t place_of(std::string_view name) {
    const Event event = *find_event(name);
    const auto found = std::find(events_.begin(), events_.end(), event);
    if (found != events_.end()) return static_cast<std::size_t>(found - events_.begin());
    events_.push_back(event);
    return events_.size() - 1;
  }

  bool counts_at(std::size_t event, std::size_t site) const {
    return events_[event].is_software() == (sites_[site].pmu == nullptr);
  }
  std::uint32_t cell_of(std::size_t event, std::size_t site) const {
    return static_cast<std::uint32_t>(event * sites_.size() + site);
  }
  std::vector<std::uint32_t> cells_of(std::size_t event, std::optional<cpu::CoreClass> core_class) const {
    std::vector<std::uint32_t> cells;
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      if (counts_at(event, site) && (!core_class || sites_[site].core_class == core_class))
        cells.push_back(cell_of(event, site));
    }
    return cells;
  }

  /// The software events, then the others in as few groups as keep each team together.
  std::vector<std::vector<std::size_t>> form_teams() const {
    std::vector<std::vector<std::size_t>> teams(1);
    std::vector<bool> placed(events_.size());
    for (std::size_t first = 0; first < events_.size(); ++first) {
      if (events_[first].is_software()) teams[0].push_back(first);
      if (events_[first].is_software() || placed[first]) continue;
      std::vector<std::size_t> mates{first};
      for (std::size_t other = first + 1; other < events_.size() && events_[first].team != 0; ++other) {
        if (events_[other].team == events_[first].team) mates.push_back(other);
      }
      for (const std::size_t mate : mates) placed[mate] = true;
      auto room = std::find_if(teams.begin() + 1, teams.end(), [&](const std::vector<std::size_t>& team) {
        return team.size() + mates.size() <= most_hardware_members;
      });
      if (room == teams.end()) room = teams.emplace(teams.end());
      room->insert(room->end(), mates.begin(), mates.end());
    }
    return teams;
  }

  Descriptor open_event(Attributes attributes, int tid, const Site& site, const Group* group, bool alone) {
    attributes.read_format = alone ? format_times : format_times | format_group;
    attributes.flags = flag_exclude_hv | (options_.scope != Scope::thread ? flag_inherit : 0);
    if (site.pmu != nullptr) attributes.flags |= site.pmu->needed_flags;
    if (group == nullptr)
      attributes.flags |= flag_disabled | (options_.scope == Scope::command ? flag_enable_on_exec : 0);
    const auto attempt = [&](bool without_kernel) {
      if (without_kernel) attributes.flags |= flag_exclude_kernel;
      const int leader = group != nullptr ? group->members.front().number() : -1;
      return Descriptor(machine_.kernel, machine_.kernel.perf_event_open(attributes, tid, site.cpu, leader));
    };
    Descriptor opened = attempt(user_only_);
    if (user_only_ || (opened.error() != EACCES && opened.error() != EPERM)) return opened;
    opened = attempt(true);
    user_only_ = opened.error() != EACCES && opened.error() != EPERM;
    return opened;
  }

  void open_team(const std::vector<std::size_t>& team, std::size_t site_index, int tid) {
    const Site& site = sites_[site_index];
    Group* group = nullptr;
    for (const std::size_t index : team) {
      const Event& event = events_[index];
      const std::uint32_t cell = cell_of(index, site_index);
      if (!counts_at(index, site_index) || errors_[cell] != 0) continue;
      const std::optional<Attributes> attributes =
          site.pmu != nullptr ? encode(event, *site.pmu)
                              : Attributes{.type = event.type, .config = event.config};
      Descriptor opened(machine_.kernel, -ENOENT);
      if (attributes) opened = open_event(*attributes, tid, site, group, false);
      if (opened.error() == EINVAL && group != nullptr) {
        // It may only be one too many for the group.
        opened = open_event(*attributes, tid, site, nullptr, false);
        if (opened) group = nullptr;
      }
      // Before Linux 4.13, an inherited event could not be read as a group.
      const bool alone = opened.error() == EINVAL && options_.scope != Scope::thread;
      if (alone) opened = open_event(*attributes, tid, site, nullptr, true);
      if (opened.error() == ESRCH) return;
      errors_[cell] = opened.error();
      if (!opened) continue;
      if (group == nullptr || alone) group = &groups_.emplace_back(Group{.alone = alone});
      group->cells[group->members.size()] = cell;
      group->members.push_back(std::move(opened));
      if (alone) group = nullptr;
    }
  }

  void open_whole_team(const std::vector<std::size_t>& team, std::size_t site, int tid) {
    const auto earlier = static_cast<std::ptrdiff_t>(groups_.size());
    open_team(team, site, tid);
    if (options_.scope != Scope::process) return;
    for (int tries = 0; tries < 10 && std::any_of(groups_.begin() + earlier, groups_.end(), is_torn);
         ++tries) {
      groups_.erase(groups_.begin() + earlier, groups_.end());
      open_team(team, site, tid);
    }
  }

  Lack lack_of(const Source::Input& input, const Sum& sum) {
    if (sum.cells.empty())
      return {"this chip has no " + std::string(cpu::to_string(*input.core_class)) + " cores"};
    const auto failed = [&](std::uint32_t cell) { return errors_[cell] != 0; };
    if (const auto cell = std::find_if(sum.cells.begin(), sum.cells.end(), failed); cell != sum.cells.end()) {
      Lack lack = explain_refusal(errors_[*cell], sites_[*cell % sites_.size()].pmu, machine_, options_);
      if (lack.remedy.empty() && !input.core_class &&
          !std::all_of(sum.cells.begin(), sum.cells.end(), failed))
        lack.remedy = "other cores have it: ask for one class, as in " + input.name + "@performance";
      return lack;
    }
    if (groups_.empty()) return explain_refusal(ESRCH, nullptr, machine_, options_);
    if (user_only_ && events_[place_of(input.name)].needs_kernel)
      return explain_user_only(machine_, options_);
    return {};
  }

  const Machine& machine_;
  const Options& options_;
  bool user_only_;
  std::vector<Event> events_;
  std::vector<Site> sites_;
  /// For each cell, the errno value that kept it from opening.
  std::vector<int> errors_;
  std::vector<Group> groups_;
};

class PerfSource final : public Source {
 public:
  explicit PerfSource(const Machine& machine) : machine_(machine) {}

  std::string_view name() const override { return "perf"; }

  std::string device() override {
    std::string text;
    for (const Pmu& pmu : pmus()) {
      text.append(text.empty() ? "" : ", ").append(pmu.name);
      if (!pmu.cpus.empty()) text.append(" on ").append(cpu::name_cpus(pmu.cpus));
    }
    return text.empty() ? "no PMU: software events only" : "PMU " + text;
  }

  Recipe recipe(std::string_view counter) override {
    for (const auto& [known, formula] : derived_counters) {
      if (counter == known) return {std::string(formula)};
    }
    const std::optional<Event> event = find_event(counter);
    if (event && event->arm_only && !machine_.is_arm) return {.lack = {"this is no Arm CPU"}};
    // A raw code is opened as it is, since an older kernel lists fewer events than the core has.
    constexpr std::uint64_t common_arm_events = 0x40;
    if (event && counter.starts_with("pmu.") && event->config < common_arm_events) {
      for (const Pmu& pmu : pmus()) {
        if (!pmu.arm_events.empty() && !pmu.lists(event->config))
          return {.formula = std::string(counter),
                  .note = "is not listed by " + pmu.name + ", so it may stay at 0"};
      }
    }
    return {event ? std::string(counter) : ""};
  }

  std::vector<VendorCounter> vendor_counters() override {
    std::vector<VendorCounter> counters;
    for (const ArmEvent& event : machine_.is_arm ? arm_events() : std::span<const ArmEvent>()) {
      const std::string name = "arm." + std::string(event.name);
      counters.push_back({name, std::string(event.meaning), name});
    }
    return counters;
  }

  Opened open(std::span<const Input> inputs, const Options& options) override {
    return Opener(machine_, options).open(pmus(), inputs);
  }

 private:
  const std::vector<Pmu>& pmus() {
    if (pmus_.empty()) pmus_ = find_pmus(machine_);
    return pmus_;
  }

  Machine machine_;
  std::vector<Pmu> pmus_;
};

}  // namespace

std::unique_ptr<Source> make_source(const Machine& machine) { return std::make_unique<PerfSource>(machine); }

}  // namespace zonetrace::counters::perf
