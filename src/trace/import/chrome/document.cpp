#include "trace/import/chrome/document.hpp"

#include "trace/import/chrome/event_list.hpp"
#include "trace/import/chrome/json_extent.hpp"
#include "trace/model/failure.hpp"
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
    if (!listing_.empty()) document_.kernel_text.append("\n").append(listing_);
    return std::move(document_);
  }

 private:
  const std::vector<JsonField>* fields_of(std::string object) {
    object_ = std::move(object);
    mask_stray_bytes(object_);
    const std::size_t size = object_.size();
    object_.append(JsonFields::padding, ' ');
    return fields_.read(std::string_view(object_).substr(0, size));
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
      } else if (whole) {
        std::string value = input_.take_value(whole);
        read_member(key, std::move(value), whole);
      }
    }
    if (!whole || input_.next() != '}') return false;
    input_.skip(1);
    return true;
  }

  void read_member(std::string_view key, std::string value, bool whole) {
    if (value.starts_with('"') && key == "\"systemTraceEvents\"") {
      document_.kernel_text += text_of(std::move(value), whole);
    } else if (value.starts_with('"') && key == "\"androidProcessDump\"") {
      listing_ = text_of(std::move(value), whole);
    } else if (key == "\"stackFrames\"") {
      if (const auto* frames = fields_of(std::move(value))) read_frames(*frames);
    } else if (key == "\"metadata\"" || key == "\"otherData\"") {
      if (const auto* facts = fields_of(std::move(value))) read_facts(*facts);
    }
  }

  /// Of a string that is cut off, its whole lines.
  std::string_view text_of(std::string string, bool whole) {
    if (!whole) {
      std::size_t end = string.rfind("\\n");
      while (end != npos && string[end - 1] == '\\') end = string.rfind("\\n", end - 1);
      string.replace(end == npos ? 1 : end + 2, npos, "\"");
    }
    const auto* fields = fields_of(std::move(string.insert(0, "{\"\":").append("}")));
    if (fields == nullptr) throw Failure("it is JSON, but its kernel text is no valid string");
    return fields->front().value;
  }

  void read_frames(const std::vector<JsonField>& frames) {
    StringPool& strings = trace_.strings();
    JsonFields inner;
    for (const JsonField& frame : frames) {
      const auto* fields = frame.is_object() ? inner.read(frame.value) : nullptr;
      if (fields == nullptr) continue;
      const auto member = [&](std::string_view key) {
        const auto found = std::find_if(fields->begin(), fields->end(),
                                        [&](const JsonField& field) { return field.key == key; });
        return found == fields->end() ? none : strings.intern(found->value);
      };
      trace_.add_frame(strings.intern(frame.key), member("parent"), member("name"), member("category"));
    }
  }

  void read_facts(const std::vector<JsonField>& facts) {
    for (const JsonField& fact : facts) {
      for (const std::string_view known : {"scope", "command", "kernel", "clock", "device", "build"}) {
        if (fact.is_string && fact.key == known) trace_.add_fact(std::string(known), std::string(fact.value));
      }
    }
  }

  JsonInput& input_;
  ChromeTrace& trace_;
  Document document_;
  std::string listing_;
  JsonFields fields_;
  /// What `fields_` last read.
  std::string object_;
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
