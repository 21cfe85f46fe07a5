#include "runtime/profile/json.hpp"

#include "runtime/files/atomic_file.hpp"
#include "runtime/text/escape.hpp"

namespace zonetrace {
namespace profiles::json {
namespace {

void begin_item(std::string& out) {
  if (out.back() != '{' && out.back() != '[') out += ',';
}

void put_key(std::string& out, std::string_view key) {
  begin_item(out);
  out.append("\"").append(key).append("\":");
}

void put(std::string& out, std::string_view key, std::optional<std::int64_t> number) {
  if (!number) return;
  put_key(out, key);
  out += std::to_string(*number);
}

void put_text(std::string& out, std::string_view key, std::string_view value) {
  put_key(out, key);
  text::append_json_string(out, value);
}

void put_opening(std::string& out, std::string_view key, char bracket) {
  put_key(out, key);
  out += bracket;
}

template <class Owner, std::size_t count>
void put_numbers(std::string& out, const Owner& owner, const Number<Owner> (&numbers)[count]) {
  for (const Number<Owner>& number : numbers) put(out, number.key, owner.*number.member);
}

void put_sentences(std::string& out, std::string_view key, const std::vector<std::string>& sentences) {
  put_opening(out, key, '[');
  for (const std::string& sentence : sentences) {
    begin_item(out);
    text::append_json_string(out, sentence);
  }
  out += ']';
}

void put_path(std::string& out, const CallTree::Node& node) {
  const Measures& measures = node.measures;
  begin_item(out);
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
  if (measures.estimated) out += ",\"estimated\":true";
  put(out, "min_ns", measures.spread.min());
  put(out, "max_ns", measures.spread.max());
  if (!measures.spread.buckets().empty()) {
    put_opening(out, "histogram", '[');
    for (const auto& [duration, calls] : measures.spread.buckets()) {
      begin_item(out);
      out.append("[").append(std::to_string(duration)).append(",").append(std::to_string(calls)).append("]");
    }
    out += ']';
  }
  if (measures.usage) {
    put_opening(out, "why", '{');
    for (std::size_t i = 0; i < Usage::field_count; ++i) put(out, Usage::names[i], measures.usage->values[i]);
    out += '}';
  }
  if (!measures.counts.empty()) {
    put_opening(out, "counters", '[');
    for (const Count& count : measures.counts) {
      begin_item(out);
      out += '{';
      put_text(out, "name", count.name);
      put_numbers(out, count, count_numbers);
      out += '}';
    }
    out += ']';
  }
  out += '}';
}

void put_thread(std::string& out, const Thread& thread) {
  begin_item(out);
  out += "\n {";
  put_text(out, "name", thread.name);
  put_text(out, "kind", Thread::kind_names[static_cast<std::size_t>(thread.kind)]);
  put_numbers(out, thread, thread_numbers);
  if (thread.cpu_wait) {
    put_opening(out, "cpu_wait", '{');
    put_numbers(out, *thread.cpu_wait, cpu_wait_numbers);
    out += '}';
  }
  put_opening(out, "paths", '[');
  for (CallTree::Id id = 1; id <= thread.tree.path_count(); ++id) put_path(out, thread.tree[id]);
  out += "]}";
}

void put_run(std::string& out, const Run& run) {
  put_text(out, "clock", run.clock);
  put_numbers(out, run, run_numbers);
  put(out, "cpu_time_ns", run.cpu_time);
  put_opening(out, "sampling", '{');
  put_numbers(out, run.sampling, sampling_numbers);
  out += '}';
  put_opening(out, "oddities", '{');
  put_numbers(out, run.oddities, oddity_numbers);
  out += '}';
  put_sentences(out, "notes", run.notes);
  if (!run.losses.empty()) put_sentences(out, "losses", run.losses);
}

std::string text_of(const Data& data) {
  std::string out = "{";
  put_text(out, "format", format_name);
  put(out, "version", data.run.losses.empty() ? lossless_version : version);
  put_run(out, data.run);
  put_opening(out, "threads", '[');
  for (const Thread& thread : data.threads) put_thread(out, thread);
  return out += "]}\n";
}

}  // namespace
}  // namespace profiles::json

std::string Profile::json() const { return profiles::json::text_of(*data_); }

Result<void> Profile::write_json(const std::filesystem::path& file) const {
  return files::write_whole_file(file, json());
}

}  // namespace zonetrace
