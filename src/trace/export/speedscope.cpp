#include <fmt/format.h>

#include <iterator>
#include <unordered_map>

#include "runtime/text/escape.hpp"
#include "trace/export/profile_text.hpp"

namespace zonetrace::trace {

std::string speedscope_json(const profiles::Data& data, Metric metric, std::string_view title) {
  std::string frames;
  std::unordered_map<std::string, std::size_t> frame_indexes;
  const auto frame_of = [&](const std::string& name) {
    const auto [entry, is_new] = frame_indexes.try_emplace(name, frame_indexes.size());
    if (is_new) {
      text::append_json_string(frames += frames.empty() ? "\n{\"name\":" : ",\n{\"name\":", name);
      frames += '}';
    }
    return entry->second;
  };

  const std::string_view unit = unit_of(metric) == Unit::duration ? "nanoseconds"
                                : unit_of(metric) == Unit::bytes  ? "bytes"
                                                                  : "none";
  std::string listed;
  const auto add_profile = [&](std::string_view name, const WeighedTree& tree) {
    std::string samples;
    std::vector<std::int64_t> weights;
    std::vector<std::size_t> stack;
    for (const WeighedTree::Id id : tree.heaviest_first()) {
      stack.resize(tree.paths[id].level - 1);
      stack.push_back(frame_of(tree.paths[id].name));
      if (tree.self[id] == 0) continue;
      fmt::format_to(std::back_inserter(samples), "{}[{}]", weights.empty() ? "" : ",",
                     fmt::join(stack, ","));
      weights.push_back(tree.self[id]);
    }
    listed += listed.empty() ? "\n" : ",\n";
    text::append_json_string(listed += R"({"type":"sampled","name":)", name);
    listed += fmt::format(R"(,"unit":"{}","startValue":0,"endValue":{},"samples":[{}],"weights":[{}]}})",
                          unit, tree.whole(), samples, fmt::join(weights, ","));
  };
  const bool several = data.threads.size() > 1;
  add_profile(several ? "all threads" : title, weigh(data.merged(), metric));
  for (const profiles::Thread& thread : data.threads) {
    if (!several || !has_metric(thread.tree, metric)) continue;
    add_profile(thread.id != 0 ? fmt::format("{} ({})", thread.name, thread.id) : thread.name,
                weigh(thread.tree, metric));
  }

  std::string out =
      R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"zonetrace","name":)";
  text::append_json_string(out, title);
  return out + R"(,"activeProfileIndex":0,"shared":{"frames":[)" + frames + "]},\"profiles\":[" + listed +
         "]}\n";
}

}  // namespace zonetrace::trace
