#include "runtime/tuner/state_file.hpp"

#include <algorithm>
#include <fstream>
#include <mutex>
#include <system_error>

#include "runtime/files/atomic_file.hpp"
#include "runtime/files/open_file.hpp"
#include "runtime/text/escape.hpp"
#include "runtime/tuner/explain.hpp"
#include "runtime/tuner/impl.hpp"

namespace zonetrace {
namespace tuning {
namespace {

State state_of(const Tuner& tuner) {
  TunerImpl& self = TunerImpl::of(tuner);
  const Rules& rules = self.rules;
  State state{self.name, this_device(), text::printable(rules.settings.tag), rules.space, self.meter.cost()};
  state.notes = tuner.notes();
  const std::lock_guard lock(self.mutex);
  state.measured = self.measured;
  state.per_unit = self.per_unit;
  if (rules.space.kind == Kind::budget) state.limit = rules.limit;
  state.failures = rules.failures;
  state.contexts = self.contexts.save();
  return state;
}

/// The entry that suits `own`, or why there is none.
Result<State> find_state(std::vector<State> states, const State& own) {
  std::erase_if(states, [&](const State& state) { return state.name != own.name; });
  if (states.empty()) return Error{"it holds no tuner called '" + own.name + "'"};
  const auto found = std::find_if(states.begin(), states.end(),
                                  [&](const State& state) { return state.device == own.device; });
  if (found == states.end()) return Error{"it is from another device (" + states[0].device + ")"};
  State& state = *found;
  if (state.tag != own.tag) return Error{"its tag is '" + state.tag + "' and not '" + own.tag + "'"};
  if (!state.space.has_labels_of(own.space)) {
    return Error{"it is for other options: a " + std::string(kind_names[static_cast<int>(state.space.kind)]) +
                 " of " + state.space.describe()};
  }
  if (state.cost != own.cost) return Error{"its cost is " + state.cost + " and not " + own.cost};
  return std::move(state);
}

/// Takes up the state in `json`, or notes why not. `source` is what messages call it.
Result<void> load_state(Tuner& tuner, const Result<std::string>& json, const std::string& source) {
  Result<std::vector<State>> states = json ? read_states(*json) : json.error();
  Result<State> saved = states ? find_state(std::move(*states), state_of(tuner)) : states.error();
  TunerImpl& self = TunerImpl::of(tuner);
  const std::lock_guard lock(self.mutex);
  self.load_note = saved ? "" : text::printable(source + " was set aside: " + saved.error().message);
  if (!saved) return Error{self.load_note};

  const auto renumbered = [&](Point point) { return *self.rules.space.find(saved->space.label(point)); };
  for (const auto& [point, reason] : saved->failures) {
    if (reason != no_function) self.rules.failures.emplace(renumbered(point), reason);
  }
  for (ContextState& context : saved->contexts) {
    context.best = renumbered(context.best);
    for (OptionState& option : context.options) option.point = renumbered(option.point);
  }
  self.measured = saved->measured;
  self.per_unit = saved->per_unit;
  self.restart(saved->contexts);
  return {};
}

}  // namespace

const std::string& this_device() {
  // Never freed: a static tuner may be saved while the program ends.
  static const auto* const device = [] {
    const cpu::Info& info = cpu::info();
    std::string words;
    for (const std::string& part : {info.device, info.chip, info.architecture})
      words += part.empty() ? "" : part + ", ";
    return new std::string(text::printable(words + std::to_string(info.cpus.size()) + " CPUs"));
  }();
  return *device;
}

Result<std::string> read_state_file(const std::filesystem::path& file) {
  // This also refuses a pipe, whose opening would wait for ever.
  if (std::error_code error; std::filesystem::file_size(file, error) > state_size_limit)
    return Error{error ? "it cannot be read: " + error.default_error_condition().message() : too_large};
  std::ifstream in(file, std::ios::binary);
  std::string bytes;
  if (const int error = files::read_whole(in, bytes, state_size_limit); error != 0)
    return Error{"it cannot be read: " + std::generic_category().message(error)};
  return bytes;
}

}  // namespace tuning

Result<void> Tuner::save(const std::filesystem::path& file) const {
  tuning::State state = tuning::state_of(*this);
  // Tuners that share a file take turns.
  static auto* const turn = new std::mutex;
  const std::lock_guard lock(*turn);
  const std::string prefix = "cannot write " + files::utf8_name(file) + ": ";

  std::vector<tuning::State> states;
  if (const Result<std::string> old = tuning::read_state_file(file)) {
    auto read = tuning::read_states(*old);
    if (read) states = std::move(*read);
    if (!read && read.error().kind == ErrorKind::bad_argument) return Error{prefix + read.error().message};
  } else if (std::error_code none; std::filesystem::is_regular_file(file, none)) {
    // It may hold other tuners' state.
    return Error{prefix + old.error().message};
  }
  const auto same = std::find_if(states.begin(), states.end(), [&](const tuning::State& other) {
    return other.name == state.name && other.device == state.device;
  });
  (same != states.end() ? *same : states.emplace_back()) = std::move(state);

  const std::string text = tuning::write_states(states);
  if (const auto readable = tuning::read_states(text); !readable)
    return Error{prefix + "it could not be read again (" + readable.error().message + "); use more files"};
  return files::write_whole_file(file, text);
}

Result<void> Tuner::load(const std::filesystem::path& file) {
  return tuning::load_state(*this, tuning::read_state_file(file), files::utf8_name(file));
}

Result<void> Tuner::load_json(std::string_view text) {
  return tuning::load_state(*this, std::string(text), "the saved state");
}

std::string Tuner::json() const { return tuning::write_states({tuning::state_of(*this)}); }

std::string Tuner::explain() const { return tuning::explain(tuning::state_of(*this)); }

}  // namespace zonetrace
