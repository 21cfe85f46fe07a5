#include "trace/import/chrome/document.hpp"

#include "trace/import/chrome/event_list.hpp"
#include "trace/import/chrome/json_extent.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::chrome {
namespace {

class DocumentReader {
 public:
  DocumentReader(JsonInput& input, ChromeTrace& trace) : input_(input), trace_(trace) {}

  Document read() {
    do {
      if (input_.next() == '{' && !is_an_event()) {
        document_.cut = !read_members();
        read_whole_profile();
        continue;
      }
      const bool array = input_.next() == '[';
      input_.skip(array ? 1 : 0);
      const ListEnd end = read_event_list(input_, 0, trace_);
      document_.is_trace = true;
      document_.cut = end == ListEnd::within_an_event;
      document_.unclosed = array && end == ListEnd::between_events;
    } while (input_.next() != 0 && starts_as_json(input_.peek(4096)));
    // Damage can look like the end of the list.
    if (contains(input_.peek(head_size), "\"ph\"")) document_.cut = true;
    trace_.join_profiles();
    return std::move(document_);
  }

 private:
  const std::vector<JsonField>* fields_of(std::string object) {
    object_ = std::move(object);
    return fields_.read_unchecked(object_);
  }

  bool is_an_event() {
    const std::string_view head = input_.peek(head_size);
    const auto* fields = fields_of(std::string(head.substr(0, extent_of(head, true).size)));
    return fields != nullptr && std::any_of(fields->begin(), fields->end(),
                                            [](const JsonField& field) { return field.key == "ph"; });
  }

  /// False if the object stops early.
  bool read_members() {
    input_.skip(1);
    bool whole = true;
    while (whole && input_.next(",") == '"') {
      const std::string key = input_.take_value(whole);
      const char first = input_.next(":");
      const bool samples = key == "\"samples\"";
      document_.is_trace = document_.is_trace || key.ends_with("raceEvents\"");
      if (first == '[' && (key == "\"traceEvents\"" || (samples && starts_as_json(input_.peek(4096))))) {
        input_.skip(1);
        whole = read_event_list(input_, samples ? 'P' : 0, trace_) == ListEnd::closed;
      } else if (first == '"' && key == "\"systemTraceEvents\"") {
        whole = read_text_string(input_, document_.kernel_text);
      } else if (first == '"' && key == "\"androidProcessDump\"") {
        whole = read_text_string(input_, document_.listing);
      } else if (whole) {
        read_member(key, input_.take_value(whole));
      }
    }
    if (!whole || input_.next() != '}') return false;
    input_.skip(1);
    return true;
  }

  void read_member(std::string_view key, std::string value) {
    if (key == "\"stackFrames\"") {
      if (const auto* frames = fields_of(std::move(value))) read_frames(*frames);
    } else if (key == "\"metadata\"" || key == "\"otherData\"") {
      if (const auto* facts = fields_of(std::move(value))) read_facts(*facts);
    } else if (std::ranges::count(profile_keys, key) != 0) {
      profile_.append(profile_.empty() ? "{" : ",").append(key).append(":").append(value);
    } else if ((key.ends_with("Events\"") || key == "\"powerTraceAsString\"") && value.size() > 4) {
      trace_.count_skipped_member(key);
    }
  }

  /// A .cpuprofile file names no process or thread, so its samples stand under 0.
  void read_whole_profile() {
    std::string profile = std::exchange(profile_, {});
    if (!contains(profile, "\"timeDeltas\"")) return;
    document_.is_trace = true;
    mask_stray_bytes(profile);
    const std::size_t size = profile.append("}").size();
    const std::string_view text = std::string_view(profile.append(JsonFields::padding, ' ')).substr(0, size);
    EventBatch batch;
    if (!ProfileDecoder(trace_.strings()).decode(text, batch.profile_parts.emplace_back())) {
      batch.clear();
      batch.count_malformed(text);
    }
    trace_.add(batch);
  }

  void read_frames(const std::vector<JsonField>& frames) {
    StringPool& strings = trace_.strings();
    JsonFields inner;
    for (const JsonField& frame : frames) {
      const auto* fields = frame.is_object() ? inner.read(frame.value) : nullptr;
      if (fields == nullptr) continue;
      const auto member = [&](std::string_view key) {
        const std::string_view value = member_of(fields, key);
        return value.empty() ? none : strings.intern(value);
      };
      trace_.add_frame(strings.intern(frame.key), member("parent"), member("name"), member("category"));
    }
  }

  void read_facts(const std::vector<JsonField>& facts) {
    for (const JsonField& fact : facts) {
      if (fact.is_string && fact.key == "zonetrace") trace_.add_annotations(fact.value);
      for (const std::string_view known : {"scope", "command", "kernel", "clock", "device", "build"}) {
        if (fact.is_string && fact.key == known) trace_.add_fact(std::string(known), std::string(fact.value));
      }
    }
  }

  static constexpr std::string_view profile_keys[] = {"\"nodes\"", "\"startTime\"", "\"samples\"",
                                                      "\"timeDeltas\""};

  JsonInput& input_;
  ChromeTrace& trace_;
  Document document_;
  JsonFields fields_;
  /// What `fields_` last read.
  std::string object_;
  /// Those members so far, as the start of an object.
  std::string profile_;
};

}  // namespace

bool starts_as_json(std::string_view text) {
  text = trim_front(text);
  const bool array = skip_prefix(text, "[");
  text = trim_front(text);
  if (array && text.starts_with(']')) return true;
  if (array && skip_prefix(text, ",")) text = trim_front(text);
  return skip_prefix(text, "{") && (trim_front(text).starts_with('"') || trim_front(text).starts_with('}'));
}

Document read_document(JsonInput& input, ChromeTrace& trace) { return DocumentReader(input, trace).read(); }

}  // namespace zonetrace::trace::chrome
