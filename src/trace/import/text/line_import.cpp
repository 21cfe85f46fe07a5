#include "trace/import/text/line_import.hpp"

#include "trace/import/builder/time_order.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {

std::optional<Timestamp> read_seconds(std::string_view text) {
  const std::string_view digits = take_until(text, '.');
  const auto seconds =
      all_digits(digits) && all_digits(text) ? to_integer<std::uint32_t>(digits) : std::nullopt;
  if (!seconds) return std::nullopt;
  return Timestamp{*seconds} * 1'000'000'000 + take_fraction(text, 1'000'000'000);
}

LineImport::LineImport(TraceBytes& bytes)
    : bytes_(bytes), windows_(windows_of(*bytes.stream, bytes.containers, bytes.settings.window_size)) {}

std::optional<std::string_view> LineImport::next_line() {
  if (unread_.empty()) {
    side_lines_.read(std::exchange(batch_, {}));
    if (!windows_->claim(buffer_)) return std::nullopt;
    windows_->fill(buffer_);
    unread_ = buffer_.window.text;
    const std::uint64_t end = buffer_.window.offset + unread_.size();
    if (!bytes_.plain_file) bytes_.settings.check_unpacked_size(end);
    bytes_.settings.progress(end);
  }
  const std::size_t left = unread_.size();
  line_ = take_until(unread_, '\n');
  whole_ = line_.size() < left;
  ++batch_.lines;
  if (line_.size() > line_size_limit) {
    set_aside(SideLine::Kind::too_long);
    side_lines_.read(batch_);
  }
  return line_ = trim_back(line_);
}

void LineImport::set_aside(SideLine::Kind kind) {
  if (!whole_ && (kind == SideLine::Kind::other || kind == SideLine::Kind::malformed))
    kind = SideLine::Kind::cut_off;
  batch_.set_aside(kind, line_, batch_.lines - 1);
  batch_.side_lines.back().events_before = has_records_ ? 1 : 0;
}

void LineImport::describe(Event& event, std::string_view name, std::string_view payload) {
  event.kind = event_kind(*model_, name);
  event.payload = payloads_.add(payload.substr(0, line_size_limit));
}

bool LineImport::decode(Event& event, std::string_view name, std::string_view payload) {
  describe(event, name, payload);
  return decoder_.decode_unpadded(kernel::type_named(name), payload, event);
}

std::unique_ptr<Model> LineImport::finish(std::string_view format, std::vector<Event> events,
                                          std::vector<AppEvent> samples,
                                          std::span<const ListedTask> listing) {
  sort_by_time(events);
  sort_by_time(samples);
  // A tracepoint's stack goes first, as the tracepoint may be the end of its thread.
  builder_.merge_in(std::move(samples), Builder::Ties::app_first);
  builder_.add(events);
  if (!builder_.has_events()) side_lines_.refuse(bytes_.containers);
  side_lines_.finish(bytes_.containers);
  for (auto& [name, value] : model_->metadata) {
    if (name == "format") value = format;
  }
  model_->payloads = payloads_.finish();
  builder_.finish(listing);
  return std::move(model_);
}

}  // namespace zonetrace::trace
