#include "zonetrace/c/tuner.h"

#include <algorithm>
#include <cstring>

#include "runtime/c_api/plain_values.hpp"
#include "runtime/tuner/impl.hpp"

/// A Choice, Fit or Budget adds no data to its Tuner.
struct zt_tuner {
  zonetrace::Tuner tuner;
  bool is_budget;
};

namespace zonetrace::c_api::tuners {

static_assert(sizeof(detail::Ticket) <= sizeof(zt_pick::ticket));
static_assert(sizeof(Pick::values) == sizeof(zt_pick::values));

static TunerOptions settings_of(const zt_tuner_options* options) {
  TunerOptions settings;
  if (options == nullptr) return settings;
  settings.seed = options->seed;
  if (options->exploration != 0) settings.exploration = std::max(options->exploration, 0.0);
  if (options->warm_up != 0) settings.warm_up = std::max(options->warm_up, 0);
  if (options->cost != nullptr) settings.cost = options->cost;
  settings.by_core_class = options->by_core_class != 0;
  if (options->max_contexts != 0) settings.max_contexts = options->max_contexts;
  settings.tag = text_of(options->tag);
  if (options->caution != 0) settings.caution = options->caution;
  return settings;
}

static Range range_of(const zt_range& given) {
  Range range(std::string(text_of(given.name)), given.first, given.last, given.step != 0 ? given.step : 1);
  if (given.values != nullptr) range.values.assign(given.values, given.values + given.count);
  if (given.start != nullptr) range.start = *given.start;
  return range;
}

static Context context_of(const zt_context* context) {
  return context != nullptr ? Context{context->size, text_of(context->key), context->work} : Context{};
}

static zt_pick to_c(const Pick& pick) {
  zt_pick plain{.index = pick.index, .value = pick.value, .trial = pick.trial ? 1 : 0};
  std::copy(pick.values.begin(), pick.values.end(), plain.values);
  std::memcpy(plain.ticket, &pick.ticket, sizeof pick.ticket);
  return plain;
}

static Pick from_c(const zt_pick* plain) {
  Pick pick{.index = plain->index, .trial = plain->trial != 0};
  std::memcpy(static_cast<void*>(&pick.ticket), plain->ticket, sizeof pick.ticket);
  return pick;
}

static zt_tuner* handle_for(Tuner tuner, bool is_budget, zt_error* error) {
  return status_of(tuner.status(), error) == 0 ? new zt_tuner{std::move(tuner), is_budget} : nullptr;
}

static std::size_t copy_out(const std::string& whole, char* text, std::size_t size) {
  if (size > 0) text[whole.copy(text, size - 1)] = '\0';
  return whole.size();
}

extern "C" {

zt_tuner* zt_choice_create(const char* name, const char* const* names, size_t count,
                           const zt_tuner_options* options, zt_error* error) {
  std::vector<std::string> all;
  for (std::size_t i = 0; names != nullptr && i < count; ++i) all.emplace_back(text_of(names[i]));
  return handle_for(Choice(text_of(name), std::move(all), settings_of(options)), false, error);
}

zt_tuner* zt_fit_create(const char* name, const zt_range* ranges, size_t count,
                        const zt_tuner_options* options, zt_error* error) {
  std::vector<Range> all;
  for (std::size_t i = 0; ranges != nullptr && i < count; ++i) all.push_back(range_of(ranges[i]));
  return handle_for(Fit(text_of(name), std::move(all), settings_of(options)), false, error);
}

zt_tuner* zt_budget_create(const char* name, const zt_range* quality, double limit,
                           const zt_tuner_options* options, zt_error* error) {
  Range range = range_of(quality != nullptr ? *quality : zt_range{});
  return handle_for(Budget(text_of(name), std::move(range), limit, settings_of(options)), true, error);
}

void zt_tuner_destroy(zt_tuner* tuner) { delete tuner; }

zt_pick zt_tuner_pick(zt_tuner* tuner, const zt_context* context) {
  return to_c(tuner->tuner.pick(context_of(context)));
}
void zt_tuner_report(zt_tuner* tuner, const zt_pick* pick, double cost) {
  tuner->tuner.report(from_c(pick), cost);
}
void zt_tuner_report_time(zt_tuner* tuner, const zt_pick* pick, int64_t duration_ns) {
  tuner->tuner.report(from_c(pick), std::chrono::nanoseconds(duration_ns));
}
zt_pick zt_tuner_start(zt_tuner* tuner, const zt_context* context) {
  return to_c(tuner->tuner.start(context_of(context)));
}
void zt_tuner_finish(zt_tuner* tuner, const zt_pick* pick) { tuner->tuner.finish(from_c(pick)); }
zt_pick zt_tuner_best(const zt_tuner* tuner, const zt_context* context) {
  return to_c(tuner->tuner.best(context_of(context)));
}

void zt_tuner_fail(zt_tuner* tuner, const zt_pick* pick, const char* reason) {
  tuner->tuner.fail(from_c(pick), text_of(reason));
}
int zt_tuner_fail_option(zt_tuner* tuner, const char* option, const char* reason, zt_error* error) {
  return status_of(tuner->tuner.fail(text_of(option), text_of(reason)), error);
}
void zt_tuner_freeze(zt_tuner* tuner, int frozen) { tuner->tuner.freeze(frozen != 0); }
int zt_tuner_force(zt_tuner* tuner, const char* option, zt_error* error) {
  return status_of(tuner->tuner.force(text_of(option)), error);
}
void zt_tuner_reset(zt_tuner* tuner) { tuner->tuner.reset(); }

void zt_budget_set_limit(zt_tuner* budget, double limit) {
  if (budget->is_budget) tuning::TunerImpl::of(budget->tuner).set_limit(limit);
}
void zt_budget_set_thermal_headroom(zt_tuner* budget, double headroom) {
  if (budget->is_budget) tuning::TunerImpl::of(budget->tuner).set_thermal_headroom(headroom);
}

int zt_tuner_save(const zt_tuner* tuner, const char* file, zt_error* error) {
  return status_of(tuner->tuner.save(path_of(file)), error);
}
int zt_tuner_load(zt_tuner* tuner, const char* file, zt_error* error) {
  return status_of(tuner->tuner.load(path_of(file)), error);
}
int zt_tuner_load_json(zt_tuner* tuner, const char* text, zt_error* error) {
  return status_of(tuner->tuner.load_json(text_of(text)), error);
}

size_t zt_tuner_label(const zt_tuner* tuner, const zt_pick* pick, char* text, size_t size) {
  return copy_out(tuner->tuner.label(from_c(pick)), text, size);
}
size_t zt_tuner_explain(const zt_tuner* tuner, char* text, size_t size) {
  return copy_out(tuner->tuner.explain(), text, size);
}
size_t zt_tuner_notes(const zt_tuner* tuner, char* text, size_t size) {
  std::string lines;
  for (const std::string& note : tuner->tuner.notes()) lines.append(note).append("\n");
  return copy_out(lines, text, size);
}
size_t zt_tuner_json(const zt_tuner* tuner, char* text, size_t size) {
  return copy_out(tuner->tuner.json(), text, size);
}

}  // extern "C"

}  // namespace zonetrace::c_api::tuners
