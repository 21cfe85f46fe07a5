#include "runtime/profile/json.hpp"

#include "runtime/files/atomic_file.hpp"
#include "runtime/text/escape.hpp"
#include "runtime/text/json_value.hpp"

namespace zonetrace {
namespace profiles::json {
namespace {

using text::append_json_key;
using text::append_json_list;

void put(std::string& out, std::string_view key, std::optional<std::int64_t> number) {
  if (!number) return;
  append_json_key(out, key);
  out += std::to_string(*number);
}

void put_text(std::string& out, std::string_view key, std::string_view value) {
  append_json_key(out, key);
  text::append_json_string(out, value);
}

void put_numbers(std::string& out, const auto& owner, const auto& numbers) {
  for (const auto& number : numbers) put(out, number.key, owner.*number.member);
}

void put_object(std::string& out, std::string_view key, const auto& owner, const auto& numbers) {
  append_json_key(out, key);
  out += '{';
  put_numbers(out, owner, numbers);
  out += '}';
}

void put_path(std::string& out, const CallTree::Node& node) {
  const Measures& measures = node.measures;
  out += "\n  {";
  put_text(out, "name", node.name);
  if (node.parent != CallTree::root) put(out, "parent", node.parent - 1);
  put_numbers(out, measures, call_numbers);
  put(out, measures.total_is_unknown ? "least_total_ns" : "total_ns", measures.total);
  put(out, "samples", measures.samples);
  if (measures.lost_calls > 0) put(out, "lost_calls", measures.lost_calls);
  if (measures.open_calls > 0 && measures.open_calls < measures.calls)
    put(out, "open_ns", measures.open_time);
  put(out, "waiting_for_cpu_ns", measures.waiting_for_cpu);
  for (const Tally& tally : tallies) {
    if (measures.*tally.self > 0) put(out, tally.key, measures.*tally.self);
  }
  if (measures.estimated) out += ",\"estimated\":true";
  put(out, "min_ns", measures.spread.min());
  put(out, "max_ns", measures.spread.max());
  if (!measures.spread.buckets().empty()) {
    append_json_list(out, "histogram", measures.spread.buckets(), [&](const Spread::Bucket& bucket) {
      out += "[" + std::to_string(bucket.duration) + "," + std::to_string(bucket.calls) + "]";
    });
  }
  if (measures.usage) {
    out += ",\"why\":{";
    for (std::size_t i = 0; i < Usage::field_count; ++i) put(out, Usage::names[i], measures.usage->values[i]);
    out += '}';
  }
  if (!measures.counts.empty()) {
    append_json_list(out, "counters", measures.counts, [&](const Count& count) {
      out += '{';
      put_text(out, "name", count.name);
      put_numbers(out, count, count_numbers);
      out += '}';
    });
  }
  out += '}';
}

void put_thread(std::string& out, const Thread& thread) {
  out += "\n {";
  put_text(out, "name", thread.name);
  put_text(out, "kind", Thread::kind_names[static_cast<std::size_t>(thread.kind)]);
  put_numbers(out, thread, thread_numbers);
  if (thread.cpu_wait) put_object(out, "cpu_wait", *thread.cpu_wait, cpu_wait_numbers);
  out += ",\"paths\":[";
  for (CallTree::Id id = 1; id <= thread.tree.path_count(); ++id) {
    if (id > 1) out += ',';
    put_path(out, thread.tree[id]);
  }
  out += "]}";
}

std::string text_of(const Data& data) {
  const Run& run = data.run;
  std::string out = "{";
  put_text(out, "format", format_name);
  put(out, "version", run.losses.empty() ? lossless_version : version);
  put_text(out, "clock", run.clock);
  put_numbers(out, run, run_numbers);
  put(out, "cpu_time_ns", run.cpu_time);
  put_object(out, "sampling", run.sampling, sampling_numbers);
  put_object(out, "oddities", run.oddities, oddity_numbers);
  const auto put_sentence = [&](const std::string& sentence) { text::append_json_string(out, sentence); };
  append_json_list(out, "notes", run.notes, put_sentence);
  if (!run.losses.empty()) append_json_list(out, "losses", run.losses, put_sentence);
  append_json_list(out, "threads", data.threads, [&](const Thread& thread) { put_thread(out, thread); });
  return out += "}\n";
}

}  // namespace
}  // namespace profiles::json

std::string Profile::json() const { return profiles::json::text_of(*data_); }

Result<void> Profile::write_json(const std::filesystem::path& file) const {
  return files::write_whole_file(file, json());
}

}  // namespace zonetrace
