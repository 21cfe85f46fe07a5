#include <fmt/format.h>

#include <iterator>
#include <unordered_map>

#include "runtime/text/escape.hpp"
#include "trace/export/flame_graphs.hpp"

namespace zonetrace::trace {
namespace speedscope {
namespace {

class Document {
 public:
  void add_profile(std::string_view name, const WeighedTree& tree) {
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
    profiles_ += profiles_.empty() ? "\n" : ",\n";
    profiles_ += R"({"type":"sampled","name":)";
    text::append_json_string(profiles_, name);
    fmt::format_to(std::back_inserter(profiles_),
                   R"(,"unit":"{}","startValue":0,"endValue":{},"samples":[{}],"weights":[{}]}})",
                   tree.metric == Metric::time ? "nanoseconds" : "none", tree.whole(), samples,
                   fmt::join(weights, ","));
  }

  std::string finish(std::string_view title) const {
    std::string out =
        R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"zonetrace","name":)";
    text::append_json_string(out, title);
    return out + R"(,"activeProfileIndex":0,"shared":{"frames":[)" + frames_ + "]},\"profiles\":[" +
           profiles_ + "]}\n";
  }

 private:
  std::size_t frame_of(const std::string& name) {
    const auto [entry, is_new] = frame_indexes_.try_emplace(name, frame_indexes_.size());
    if (is_new) {
      frames_ += frames_.empty() ? "\n{\"name\":" : ",\n{\"name\":";
      text::append_json_string(frames_, name);
      frames_ += '}';
    }
    return entry->second;
  }

  std::unordered_map<std::string, std::size_t> frame_indexes_;
  std::string frames_;
  std::string profiles_;
};

}  // namespace
}  // namespace speedscope

std::string speedscope_json(const profiles::Data& data, Metric metric, std::string_view title) {
  speedscope::Document document;
  const bool several = data.threads.size() > 1;
  document.add_profile(several ? "all threads" : title, weigh(data.merged(), metric));
  for (const profiles::Thread& thread : data.threads) {
    if (!several || !has_metric(thread.tree, metric)) continue;
    document.add_profile(thread.id != 0 ? fmt::format("{} ({})", thread.name, thread.id) : thread.name,
                         weigh(thread.tree, metric));
  }
  return document.finish(title);
}

}  // namespace zonetrace::trace
