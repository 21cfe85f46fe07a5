#include <algorithm>
#include <thread>
#include <zonetrace/counters.hpp>

#include "program.hpp"

namespace counters = zonetrace::counters;
using counters::CounterSet;
using counters::Scope;
using counters::Unit;

static void use_catalog() {
  const counters::Catalog catalog = counters::list();
  const counters::Counter& time = *catalog.find("CPU.Time");
  CHECK(time.name == "cpu.time" && time.portable && time.available() && !time.meaning.empty());
  CHECK(time.reason.empty() && time.remedy.empty() && catalog.find("nonsense") == nullptr);
  CHECK(std::any_of(catalog.providers.begin(), catalog.providers.end(), [&](const counters::Provider& one) {
    return one.name == time.provider && one.reason.empty() && one.remedy.empty() && one.device.size() < 4096;
  }));
  for (const counters::Counter& one : catalog.counters) CHECK(one.formula.empty() || !one.provider.empty());

  const std::pair<const char*, Unit> units[] = {
      {"cpu.page_faults", Unit::count}, {"cpu.cycles", Unit::cycles}, {"wall.time", Unit::nanoseconds},
      {"gpu.read_bytes", Unit::bytes},  {"gpu.clock", Unit::hertz},   {"gpu.busy", Unit::percent},
      {"cpu.ipc", Unit::ratio}};
  std::string names;
  for (const auto& [name, unit] : units) {
    CHECK(catalog.find(name)->unit == unit);
    names.append(to_string(unit)).append(" ");
  }
  CHECK(names == "count cycles ns bytes Hz % ratio ");
}

static void use_set(const counters::Options& options) {
  const std::vector<std::string> names = {"wall.time", "mali.NO_SUCH"};
  auto opened = CounterSet::open({"cpu.time"});
  CounterSet set = std::move(opened.value());
  set = CounterSet::open(names, options).value();
  CHECK(set.is_open(0) && !set.is_open(1) && !CounterSet::open({"nonsense"}, options));
  std::this_thread::sleep_for(20ms);
  set.collect();

  const std::span<const counters::Reading> readings = set.sample();
  const counters::Reading time = readings[0], missing = readings[1];
  CHECK(time.name == "wall.time" && time.unit == Unit::nanoseconds && time.value > 1e6 && time.share == 1);
  CHECK(time.reason.empty() && time.remedy.empty() && !missing.value && !missing.reason.empty());
  CHECK(set.totals()[0].value == time.value);
  for (const std::string& note : set.notes()) CHECK(!note.empty());
}

void use_counters() {
  use_catalog();
  for (const Scope scope : {Scope::thread, Scope::process})
    use_set({.scope = scope, .pid = 0, .user_only = true});
  const auto of_no_child = CounterSet::open({"cpu.time"}, {.scope = Scope::command});
  CHECK(of_no_child.error().kind == zonetrace::ErrorKind::bad_argument);
}
