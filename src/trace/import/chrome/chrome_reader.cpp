#include "trace/import/chrome/chrome_reader.hpp"

#include "trace/import/chrome/json.hpp"
#include "trace/import/text/line_layout.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace chrome {
namespace {

bool starts_as_json(std::string_view text) {
  text = trim_front(text);
  const bool array = skip_prefix(text, "[");
  text = trim_front(text);
  if (array && text.starts_with(']')) return true;
  if (array && skip_prefix(text, ",")) text = trim_front(text);
  return skip_prefix(text, "{") && (trim_front(text).starts_with('"') || trim_front(text).starts_with('}'));
}

/// Where JSON starts: at once or, if it is Chrome's, below a title or a prompt. Else npos.
std::size_t find_json(std::string_view head) {
  if (starts_as_json(head)) return 0;
  if (!contains(head, "raceEvents\"") && !contains(head, "\"ph\"")) return npos;
  const std::size_t first_event = find_event_line(head);
  for (std::size_t end = head.find_first_of("\r\n"); end < first_event;
       end = head.find_first_of("\r\n", end + 1)) {
    if (contains(head.substr(0, end), "<script")) break;
    if (starts_as_json(head.substr(end))) return end;
  }
  return npos;
}

class DocumentReader {
 public:
  DocumentReader(const TraceBytes& json, ChromeTrace& trace) : json_(json), trace_(trace) {}

  /// It has a member that only a trace has.
  bool is_trace() const { return is_trace_; }
  /// It is an array with no `]`, which the format allows.
  bool is_unclosed() const { return unclosed_; }

  TextPieces read() {
    do {
      if (next() == '{' && !is_an_event()) {
        cut_ = !read_members();
        read_whole_profile();
        continue;
      }
      const bool array = next() == '[';
      input_.skip(array ? 1 : 0);
      const ListEnd end = read_event_list(input_, json_.settings, 0, trace_);
      is_trace_ = true;
      cut_ = end == ListEnd::within_an_event;
      unclosed_ = array && end == ListEnd::between_events;
    } while (next() != 0 && starts_as_json(input_.peek(4096)));
    // Damage can look like the end of the list.
    if (contains(input_.peek(head_size), "\"ph\"")) cut_ = true;
    if (cut_ && json_.containers.cut.empty()) json_.containers.cut = "the JSON stops before its end";
    trace_.join_profiles();
    if (!listing_.empty()) text_.emplace_back("\n");
    std::ranges::move(listing_, std::back_inserter(text_));
    if (std::ranges::all_of(text_, [](const std::string& piece) { return trim(piece).empty(); }))
      text_.clear();
    return std::move(text_);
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

  bool is_an_event() {
    const std::string_view head = input_.peek(head_size);
    std::string object(head.substr(0, extent_of(head, true).size));
    const auto* fields = fields_.read(padded(object));
    return fields != nullptr && std::ranges::count(*fields, "ph", &JsonField::key) != 0;
  }

  /// False if the object stops early.
  bool read_members() {
    input_.skip(1);
    bool whole = true;
    while (whole && next(",") == '"') {
      const std::string key = take_value(whole);
      const char first = next(":");
      const bool samples = key == "\"samples\"";
      is_trace_ = is_trace_ || key.ends_with("raceEvents\"");
      // systrace names the members beside the events (output_generator.py, GenerateJSONOutput).
      if (first == '[' && (key == "\"traceEvents\"" || (samples && starts_as_json(input_.peek(4096))))) {
        input_.skip(1);
        whole = read_event_list(input_, json_.settings, samples ? 'P' : 0, trace_) == ListEnd::closed;
      } else if (first == '"' && key == "\"systemTraceEvents\"") {
        whole = read_text_string(input_, json_.settings.window_size, text_);
      } else if (first == '"' && key == "\"androidProcessDump\"") {
        whole = read_text_string(input_, json_.settings.window_size, listing_);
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
      if (const auto* frames = fields_.read(padded(value))) read_frames(*frames);
    } else if (key == "\"metadata\"" || key == "\"otherData\"") {
      if (const auto* facts = fields_.read(padded(value))) read_facts(*facts);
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
    is_trace_ = true;
    const std::string_view text = padded(profile += '}');
    EventBatch batch;
    if (!decode_profile(text, fields_, trace_.strings(), batch.profile_parts.emplace_back())) {
      batch.profile_parts.clear();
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

  const TraceBytes& json_;
  ChromeTrace& trace_;
  const Input stream_ = metered(json_.stream, [this, total = std::uint64_t{0}](std::size_t got) mutable {
    json_.settings.progress(total += got);
    if (!json_.plain_file) json_.settings.check_unpacked_size(total);
  });
  PeekStream& input_ = *stream_;
  bool is_trace_ = false;
  bool unclosed_ = false;
  TextPieces text_;
  TextPieces listing_;
  /// It stops within an event or an object.
  bool cut_ = false;
  JsonFields fields_;
  /// Those members so far, as the start of an object.
  std::string profile_;
};

std::unique_ptr<Model> read_file(TraceBytes bytes) {
  ContainerReport& containers = bytes.containers;
  bytes.stream->skip(find_json(bytes.stream->peek(head_size)));
  ChromeTrace trace;
  DocumentReader document(bytes, trace);
  if (TextPieces text = document.read(); !text.empty()) {
    if (!trace.empty()) trace.align_if_evident(excerpt_of(text, clock_sync_label));
    containers.layers.emplace_back("JSON");
    // Each piece is freed once it is read.
    Input pieces = stream_of_pieces([&text](std::string& out) {
      out = std::move(text.front());
      text.pop_front();
      return !text.empty();
    });
    return std::move(trace).with_kernel_text({std::move(pieces), nullptr, containers, bytes.settings});
  }
  if (trace.empty() && !document.is_trace()) {
    throw Failure("this is JSON, but no trace: it has no traceEvents. A saved profile opens with 'hotspots'");
  }
  std::unique_ptr<Model> model = std::move(trace).into_model(containers.cut);
  model->add_diagnostic({"unclosed_json", document.is_unclosed() && containers.cut.empty() ? 1 : 0,
                         Harm::harmless,
                         "the list of events has no ']': its writer never closes it, or stopped early"});
  return model;
}

}  // namespace

TextPieces read_document(const TraceBytes& json, ChromeTrace& trace) {
  return DocumentReader(json, trace).read();
}

}  // namespace chrome

const Format chrome_json_format{[](std::string_view head) { return chrome::find_json(head) != npos; },
                                chrome::read_file};

}  // namespace zonetrace::trace
