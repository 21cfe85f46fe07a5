#include "zonetrace/c/counters.h"

#include <limits>
#include <utility>

#include "runtime/c_api/plain_values.hpp"
#include "zonetrace/counters.hpp"

namespace counters = zonetrace::counters;
using zonetrace::c_api::at_or_null;
using zonetrace::c_api::text_or_null;

struct zt_counter_catalog {
  counters::Catalog catalog;
  std::vector<zt_counter> counters;
  std::vector<zt_counter_provider> providers;
};

struct zt_counter_set {
  counters::CounterSet set;
  std::vector<zt_counter_reading> latest, totals;
};

namespace {

/// All text in a Reading views a whole string, so it ends in a zero.
zt_counter_reading reading_view(const counters::Reading& reading) {
  const auto or_null = [](std::string_view text) { return text.empty() ? nullptr : text.data(); };
  return {reading.name.data(),
          counters::to_string(reading.unit).data(),
          reading.value.value_or(std::numeric_limits<double>::quiet_NaN()),
          reading.share,
          or_null(reading.reason),
          or_null(reading.remedy)};
}

}  // namespace

zt_counter_catalog* zt_counters_list(void) {
  auto* handle = new zt_counter_catalog{counters::list()};
  for (const counters::Counter& one : handle->catalog.counters) {
    handle->counters.push_back({one.name.c_str(), counters::to_string(one.unit).data(), one.meaning.c_str(),
                                one.portable ? 1 : 0, text_or_null(one.provider), text_or_null(one.formula),
                                text_or_null(one.reason), text_or_null(one.remedy)});
  }
  for (const counters::Provider& one : handle->catalog.providers) {
    handle->providers.push_back(
        {one.name.c_str(), text_or_null(one.device), text_or_null(one.reason), text_or_null(one.remedy)});
  }
  return handle;
}

void zt_counter_catalog_free(zt_counter_catalog* catalog) { delete catalog; }

const zt_counter* zt_counter_catalog_counter(const zt_counter_catalog* catalog, size_t index) {
  return at_or_null(catalog->counters, index);
}

const zt_counter_provider* zt_counter_catalog_provider(const zt_counter_catalog* catalog, size_t index) {
  return at_or_null(catalog->providers, index);
}

zt_counter_set* zt_counters_open(const char* const* names, size_t count, const zt_counter_options* options,
                                 zt_error* error) {
  const zt_counter_options given = options != nullptr ? *options : zt_counter_options();
  std::vector<std::string> wanted;
  for (const char* name : std::span(names, count)) wanted.emplace_back(zonetrace::c_api::text_of(name));
  auto opened = counters::CounterSet::open(
      wanted, {static_cast<counters::Scope>(given.scope), given.pid, given.user_only != 0});
  if (zonetrace::c_api::status_of(opened, error) != 0) return nullptr;
  auto* handle = new zt_counter_set{*std::move(opened)};
  for (const counters::Reading& reading : handle->set.totals())
    handle->latest.push_back(reading_view(reading));
  handle->totals = handle->latest;
  return handle;
}

void zt_counters_free(zt_counter_set* set) { delete set; }

void zt_counters_sample(zt_counter_set* set) {
  zt_counter_reading* view = set->latest.data();
  for (const counters::Reading& reading : set->set.sample()) *view++ = reading_view(reading);
}

void zt_counters_collect(zt_counter_set* set) { set->set.collect(); }

int zt_counters_is_open(const zt_counter_set* set, size_t index) { return set->set.is_open(index) ? 1 : 0; }

const zt_counter_reading* zt_counters_reading(const zt_counter_set* set, size_t index) {
  return at_or_null(set->latest, index);
}

const zt_counter_reading* zt_counters_total(zt_counter_set* set, size_t index) {
  if (index < set->totals.size()) set->totals[index] = reading_view(set->set.totals()[index]);
  return at_or_null(set->totals, index);
}

const char* zt_counters_note(const zt_counter_set* set, size_t index) {
  const std::string* note = at_or_null(set->set.notes(), index);
  return note != nullptr ? note->c_str() : nullptr;
}
