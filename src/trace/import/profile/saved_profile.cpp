#include <fmt/format.h>
#include <simdjson.h>

#include <cmath>

#include "runtime/profile/explain.hpp"
#include "runtime/profile/json.hpp"
#include "trace/import/profile/load_profile.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace saved_profile {
namespace {

using profiles::CallTree;
using Element = simdjson::dom::element;
namespace keys = profiles::json;

[[noreturn]] void damaged(std::string_view key, std::string_view problem) {
  throw Failure(fmt::format("the profile is damaged: \"{}\" {}", key, problem));
}

/// Empty if the key is missing.
template <class T>
std::optional<T> member(Element object, std::string_view key) {
  T value{};
  const simdjson::error_code error = object[key].get(value);
  if (error == simdjson::NO_SUCH_FIELD) return std::nullopt;
  if (error != simdjson::SUCCESS) damaged(key, "has a value of the wrong kind");
  return value;
}

template <class T>
T required(Element object, std::string_view key) {
  const std::optional<T> value = member<T>(object, key);
  if (!value) damaged(key, "is missing");
  return *value;
}

/// Some tools write 12 back as 12.0.
std::int64_t whole_number(Element value, std::string_view key) {
  const double real = value.is_number() ? value.get_double().value_unsafe() : -1;
  if (real >= 0 && value.is_int64()) return value.get_int64().value_unsafe();
  if (real >= 0 && real < 0x1p63 && real == std::floor(real)) return static_cast<std::int64_t>(real);
  damaged(key, "is no whole number of 0 or more");
}

std::optional<std::int64_t> number(Element object, std::string_view key) {
  const auto value = member<Element>(object, key);
  return value ? std::optional(whole_number(*value, key)) : std::nullopt;
}

template <class Owner, std::size_t count>
void read_numbers(std::optional<Element> object, Owner& owner, const keys::Number<Owner> (&numbers)[count]) {
  if (!object) return;
  for (const auto& [key, place] : numbers) owner.*place = number(*object, key).value_or(owner.*place);
}

/// Where a file does not say: what the finished calls cannot have taken.
std::int64_t least_open_time(const profiles::Measures& measures) {
  const std::int64_t finished = measures.calls - measures.open_calls;
  if (finished <= 0) return measures.total;
  const std::int64_t longest = measures.spread.max().value_or(measures.total);
  return longest > measures.total / finished ? 0 : measures.total - finished * longest;
}

profiles::Measures read_measures(Element path) {
  profiles::Measures measures;
  read_numbers(path, measures, keys::call_numbers);
  measures.total = number(path, "total_ns").value_or(number(path, "least_total_ns").value_or(0));
  measures.samples = number(path, "samples").value_or(0);
  measures.lost_calls = number(path, "lost_calls").value_or(0);
  measures.waiting_for_cpu = number(path, "waiting_for_cpu_ns");
  for (const profiles::Tally& tally : profiles::tallies)
    measures.*tally.self = number(path, tally.key).value_or(0);
  measures.estimated = member<bool>(path, "estimated").value_or(false);
  for (const std::string_view key : {"min_ns", "max_ns"}) {
    if (const auto extreme = number(path, key)) measures.spread.add_extreme(*extreme);
  }
  if (const auto histogram = member<simdjson::dom::array>(path, "histogram")) {
    for (const Element pair : *histogram) {
      Element duration, calls;
      if (pair.at(0).get(duration) != simdjson::SUCCESS || pair.at(1).get(calls) != simdjson::SUCCESS) {
        damaged("histogram", "is no list of [nanoseconds, calls]");
      }
      measures.spread.add_bucket({whole_number(duration, "histogram"), whole_number(calls, "histogram")});
    }
  }
  if (const auto why = member<Element>(path, "why")) {
    measures.usage.emplace();
    for (std::size_t i = 0; i < profiles::Usage::field_count; ++i) {
      measures.usage->values[i] = number(*why, profiles::Usage::names[i]);
    }
  }
  if (const auto counters = member<simdjson::dom::array>(path, "counters")) {
    for (const Element counter : *counters) {
      profiles::Count count{std::string(required<std::string_view>(counter, "name"))};
      read_numbers(counter, count, keys::count_numbers);
      measures.add_count(count);
    }
  }
  if (measures.open_calls > 0)
    measures.open_time = number(path, "open_ns").value_or(least_open_time(measures));
  return measures;
}

std::vector<std::string> read_sentences(Element object, std::string_view key) {
  std::vector<std::string> sentences;
  if (const auto list = member<simdjson::dom::array>(object, key)) {
    for (const Element sentence : *list) {
      if (!sentence.is_string()) damaged(key, "is no list of text");
      sentences.emplace_back(sentence.get_string().value_unsafe());
    }
  }
  return sentences;
}

profiles::Thread read_thread(Element object) {
  profiles::Thread thread{std::string(member<std::string_view>(object, "name").value_or(""))};
  const auto kind = member<std::string_view>(object, "kind");
  for (std::size_t i = 0; i < profiles::Thread::kind_names.size(); ++i) {
    if (kind == profiles::Thread::kind_names[i]) thread.kind = static_cast<profiles::Thread::Kind>(i);
  }
  read_numbers(object, thread, keys::thread_numbers);
  if (const auto wait = member<Element>(object, "cpu_wait"))
    read_numbers(wait, thread.cpu_wait.emplace(), keys::cpu_wait_numbers);

  std::vector<CallTree::Id> ids;
  for (const Element path : required<simdjson::dom::array>(object, "paths")) {
    const std::optional<std::size_t> parent = number(path, "parent");
    if (parent && *parent >= ids.size()) damaged("parent", "names no earlier path");
    ids.push_back(
        thread.tree.child(parent ? ids[*parent] : CallTree::root, required<std::string_view>(path, "name")));
    if (thread.tree[ids.back()].level > deepest_profile) {
      throw Failure(fmt::format("its zones nest more than {} deep, which is the limit", deepest_profile));
    }
    thread.tree.measures(ids.back()).merge(read_measures(path));
  }
  thread.tree.settle();
  return thread;
}

profiles::Data read_data(Element root) {
  if (required<std::string_view>(root, "format") != keys::format_name)
    damaged("format", "names another format");
  const std::int64_t version = whole_number(required<Element>(root, "version"), "version");
  if (version > keys::version) {
    throw Failure(fmt::format("profile version {} is newer than this zonetrace reads ({}); upgrade zonetrace",
                              version, keys::version));
  }
  profiles::Data data;
  data.run.clock = member<std::string_view>(root, "clock").value_or("");
  read_numbers(root, data.run, keys::run_numbers);
  read_numbers(member<Element>(root, "sampling"), data.run.sampling, keys::sampling_numbers);
  read_numbers(member<Element>(root, "oddities"), data.run.oddities, keys::oddity_numbers);
  data.run.cpu_time = number(root, "cpu_time_ns");
  data.run.notes = read_sentences(root, "notes");
  data.run.losses = read_sentences(root, "losses");
  for (const Element thread : required<simdjson::dom::array>(root, "threads"))
    data.threads.push_back(read_thread(thread));
  return data;
}

/// What was pasted may begin with a prompt or a title.
std::size_t start_of_object(std::string_view text) {
  for (std::size_t at = text.find('{'); at != npos; at = text.find('{', at + 1)) {
    if (trim_front(text.substr(at + 1)).starts_with('"')) return at;
  }
  return npos;
}

}  // namespace
}  // namespace saved_profile

bool is_saved_profile(std::string_view head) {
  const std::size_t name = head.find(fmt::format("\"{}\"", profiles::json::format_name));
  if (name == npos || saved_profile::start_of_object(head) > name) return false;
  std::string_view before = trim_back(head.substr(0, name));
  return skip_suffix(before, ":") && trim_back(before).ends_with("\"format\"");
}

LoadedProfile read_saved_profile(std::string json) {
  json.erase(json.rfind('}') + 1);
  json.erase(0, saved_profile::start_of_object(json));
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  const simdjson::error_code error = parser.parse(json).get(root);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::DEPTH_ERROR)
    throw Failure("its JSON nests more than 1,024 deep, which is the limit");
  if (error != simdjson::SUCCESS) {
    throw Failure(
        fmt::format("the profile is cut short or is no valid JSON ({})", simdjson::error_message(error)));
  }
  LoadedProfile loaded{ProfileSource::saved, saved_profile::read_data(root)};
  loaded.notes = profiles::doubts(loaded.data.run, loaded.data.merged());
  loaded.warnings = loaded.data.run.losses;
  return loaded;
}

}  // namespace zonetrace::trace
