#include "runtime/text/escape.hpp"
#include "runtime/text/json_value.hpp"
#include "runtime/tuner/state_fields.hpp"
#include "runtime/tuner/state_file.hpp"

namespace zonetrace::tuning {
namespace {

/// Leaves out members that are 0, false or empty.
struct StateWriter {
  std::string& out;

  void separate() const {
    if (out.back() != '{' && out.back() != '[') out += ',';
  }
  void begin(std::string_view key) const {
    separate();
    out.append("\"").append(key).append("\":");
  }

  void operator()(std::string_view key, const std::string& words) const {
    if (words.empty()) return;
    begin(key);
    text::append_json_string(out, words);
  }
  void operator()(std::string_view key, bool flag) const {
    if (!flag) return;
    begin(key);
    out += "true";
  }
  void operator()(std::string_view key, double number) const {
    if (number == 0) return;
    begin(key);
    text::append_json_number(out, number);
  }
  void operator()(std::string_view key, std::uint64_t count) const {
    (*this)(key, static_cast<double>(count));
  }
  void operator()(std::string_view key, Signed<const double> value) const { (*this)(key, value.number); }

  void list(std::string_view key, const auto& items, auto write_item) const {
    if (items.empty()) return;
    begin(key);
    out += '[';
    for (const auto& item : items) {
      separate();
      write_item(item);
    }
    out += ']';
  }
  /// Each on a line of its own.
  void objects(std::string_view key, const auto& items, std::size_t indent, auto write_members) const {
    list(key, items, [&](const auto& item) {
      out.append("\n").append(indent, ' ').append("{");
      write_members(item);
      out += '}';
    });
  }
  void strings(std::string_view key, const std::vector<std::string>& items) const {
    list(key, items, [&](const std::string& item) { text::append_json_string(out, item); });
  }
};

void write_tuner(const StateWriter& write, const State& state) {
  const Space& space = state.space;
  write("kind", std::string(kind_names[static_cast<int>(space.kind)]));
  for_fields_of_tuner(state, write);
  write.strings("options", space.options);
  write.objects("ranges", space.ranges, 2, [&](const Range& range) {
    write("name", range.name);
    write.list("values", range.values, [&](int value) { write.out += std::to_string(value); });
  });
  write("start", space.label(space.start()));
  write.objects("failed", state.failures, 2, [&](const auto& failure) {
    write("option", space.label(failure.first));
    write("reason", failure.second);
  });
  write.strings("notes", state.notes);
  write.objects("contexts", state.contexts, 2, [&](const ContextState& context) {
    for_fields_of_context(context, write);
    write("best", space.label(context.best));
    write.objects("options", context.options, 3, [&](const OptionState& option) {
      write("option", space.label(option.point));
      for_fields_of_option(option, write);
    });
  });
}

}  // namespace

std::string write_states(const std::vector<State>& states) {
  std::string json = "{";
  const StateWriter write{json};
  write("format", std::string(state_format));
  write("version", double{state_version});
  write.objects("tuners", states, 1, [&](const State& state) { write_tuner(write, state); });
  return json + "}\n";
}

}  // namespace zonetrace::tuning
