#include "runtime/tuner/state_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <mutex>
#include <system_error>

#include "runtime/files/atomic_file.hpp"
#include "runtime/text/escape.hpp"
#include "runtime/tuner/core.hpp"

namespace zonetrace::tuning {
namespace {

void renumber(State& state, const Space& space) {
  const auto point_for = [&](Point saved) { return *space.find(state.space.label(saved)); };
  Failures failures;
  for (auto& [point, reason] : state.failures) failures[point_for(point)] = std::move(reason);
  state.failures = std::move(failures);
  for (ContextState& context : state.contexts) {
    context.best = point_for(context.best);
    for (OptionState& option : context.options) option.point = point_for(option.point);
  }
  state.space = space;
}

}  // namespace

Result<std::string> read_state_file(const std::filesystem::path& file) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) return Error{"it cannot be read: " + error.default_error_condition().message()};
  if (size > state_size_limit) return Error{"it is larger than 16 MiB, which is the limit"};
  // The file may be replaced meanwhile, so its size is not relied on.
  std::ifstream in(file, std::ios::binary);
  std::string bytes;
  for (std::array<char, 4096> block{}; in && bytes.size() <= state_size_limit;) {
    in.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<std::size_t>(in.gcount()));
  }
  if (!in.eof()) return Error{"it cannot be read: " + std::generic_category().message(errno)};
  return bytes;
}

Result<void> save_state(const std::filesystem::path& file, State state) {
  // Tuners that share a file take turns.
  static auto* const turn = new std::mutex;
  const std::lock_guard lock(*turn);
  const std::u8string name = file.u8string();
  const std::string prefix = "cannot write " + std::string(name.begin(), name.end()) + ": ";

  std::vector<State> states;
  if (const Result<std::string> old = read_state_file(file)) {
    Result<std::vector<State>> read = read_states(*old);
    if (read) states = std::move(*read);
    if (!read && read.error().kind == ErrorKind::bad_argument) return Error{prefix + read.error().message};
  } else if (std::error_code none; std::filesystem::is_regular_file(file, none)) {
    // It may hold other tuners' state.
    return Error{prefix + old.error().message};
  }
  const auto same = std::find_if(states.begin(), states.end(), [&](const State& other) {
    return other.name == state.name && other.device == state.device;
  });
  (same != states.end() ? *same : states.emplace_back()) = std::move(state);

  const std::string json = write_states(states);
  if (const auto readable = read_states(json); !readable) {
    return Error{prefix + "it could not be read again (" + readable.error().message + "); use more files"};
  }
  return files::write_whole_file(file, json);
}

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
  renumber(state, own.space);
  return std::move(state);
}

Result<void> Core::load(const Result<std::string>& json, const std::string& source) {
  Result<std::vector<State>> states = json ? read_states(*json) : json.error();
  Result<State> saved = states ? find_state(std::move(*states), state()) : states.error();
  const std::lock_guard lock(mutex_);
  if (!saved) {
    load_note_ = text::printable(source + " was set aside: " + saved.error().message);
    return Error{load_note_};
  }
  load_note_.clear();
  measured_ = saved->measured;
  per_unit_ = saved->per_unit;
  std::erase_if(saved->failures, [](const auto& failure) { return failure.second == no_function; });
  rules_.failures.merge(saved->failures);
  restart(saved->contexts);
  return {};
}

}  // namespace zonetrace::tuning

namespace zonetrace {

Result<void> Tuner::save(const std::filesystem::path& file) const {
  return tuning::save_state(file, core_->state());
}
Result<void> Tuner::load(const std::filesystem::path& file) {
  const std::u8string name = file.u8string();
  return core_->load(tuning::read_state_file(file), std::string(name.begin(), name.end()));
}
std::string Tuner::json() const { return tuning::write_states({core_->state()}); }
Result<void> Tuner::load_json(std::string_view text) {
  return core_->load(std::string(text), "the saved state");
}

}  // namespace zonetrace
