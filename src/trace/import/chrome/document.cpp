#include "trace/import/chrome/document.hpp"

#include "trace/import/chrome/event_list.hpp"
#include "trace/import/chrome/json_extent.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::chrome {
namespace {

class DocumentReader {
 public:
  DocumentReader(const TraceBytes& json, ChromeTrace& trace)
      : input_(*json.stream), settings_(json.settings), containers_(json.containers), trace_(trace) {}

  Document read() {
    do {
      if (next() == '{' && !is_an_event()) {
        cut_ = !read_members();
        read_whole_profile();
        continue;
      }
      const bool array = next() == '[';
      input_.skip(array ? 1 : 0);
      const ListEnd end = read_event_list(input_, settings_, 0, trace_);
      document_.is_trace = true;
      cut_ = end == ListEnd::within_an_event;
      document_.unclosed = array && end == ListEnd::between_events;
    } while (next() != 0 && starts_as_json(input_.peek(4096)));
    // Damage can look like the end of the list.
    if (contains(input_.peek(head_size), "\"ph\"")) cut_ = true;
    if (cut_ && containers_.cut.empty()) containers_.cut = "the JSON stops before its end";
    trace_.join_profiles();
    TextPieces& text = document_.kernel_text;
    if (!listing_.empty()) text.emplace_back("\n");
    std::move(listing_.begin(), listing_.end(), std::back_inserter(text));
    if (std::ranges::all_of(text, [](const std::string& piece) { return trim(piece).empty(); })) text.clear();
    return std::move(document_);
  }

 private:
  /// Passes over blanks and these characters, and gives what follows, or 0 at the end.
  char next(std::string_view passed_over = {}) {
    for (std::string_view text; !(text = input_.peek(4096)).empty(); input_.skip(text.size())) {
      const auto* found = std::find_if(text.begin(), text.end(),
                                       [&](char c) { return !is_blank(c) && passed_over.find(c) == npos; });
      if (found == text.end()) continue;
      input_.skip(static_cast<std::size_t>(found - text.begin()));
      return *found;
    }
    return 0;
  }

  /// The value that comes next. If the input ends first, all that is left, and `whole` is false.
  std::string take_value(bool& whole) {
    const char first = next();
    for (std::size_t wanted = 4096;; wanted = std::min(wanted * 4, json_size_limit)) {
      const std::string_view text = input_.peek(wanted);
      std::size_t size = text.find_first_of(",}]");
      if (first == '{' || first == '[' || first == '"') {
        const Extent extent = extent_of(text, false);
        size = extent.end == Extent::End::whole ? extent.size : npos;
      }
      whole = size != npos;
      if (whole || text.size() < wanted) {
        std::string value(text.substr(0, size));
        input_.skip(value.size());
        return value;
      }
      if (wanted == json_size_limit) throw Failure("one value of its JSON is larger than the limit of 4 GiB");
    }
  }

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
    while (whole && next(",") == '"') {
      const std::string key = take_value(whole);
      const char first = next(":");
      const bool samples = key == "\"samples\"";
      document_.is_trace = document_.is_trace || key.ends_with("raceEvents\"");
      // systrace names the members beside the events (output_generator.py, GenerateJSONOutput).
      if (first == '[' && (key == "\"traceEvents\"" || (samples && starts_as_json(input_.peek(4096))))) {
        input_.skip(1);
        whole = read_event_list(input_, settings_, samples ? 'P' : 0, trace_) == ListEnd::closed;
      } else if (first == '"' && key == "\"systemTraceEvents\"") {
        whole = read_text_string(input_, settings_.window_size, document_.kernel_text);
      } else if (first == '"' && key == "\"androidProcessDump\"") {
        whole = read_text_string(input_, settings_.window_size, listing_);
      } else if (whole) {
        read_member(key, take_value(whole));
      }
    }
    if (!whole || next() != '}') return false;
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

  PeekStream& input_;
  const ReadSettings& settings_;
  ContainerReport& containers_;
  ChromeTrace& trace_;
  Document document_;
  TextPieces listing_;
  /// It stops within an event or an object.
  bool cut_ = false;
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

Document read_document(TraceBytes json, ChromeTrace& trace) {
  json.stream = metered(json.stream, [&json, total = std::uint64_t{0}](std::size_t got) mutable {
    json.settings.progress(total += got);
    if (!json.plain_file) json.settings.check_unpacked_size(total);
  });
  return DocumentReader(json, trace).read();
}

}  // namespace zonetrace::trace::chrome
