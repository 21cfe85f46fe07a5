#include <map>
#include <tuple>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/time_order.hpp"
#include "trace/import/perfetto/packet_decoder.hpp"

namespace zonetrace::trace::perfetto {
namespace {

/// Reads when Android's compositor expected each frame, and when it came.
class FrameTimeline final : public PacketDecoder {
 public:
  using PacketDecoder::PacketDecoder;

  bool read(const Envelope& packet, const Field& payload) override {
    if (payload.number == field::packet::frame_timeline_event) {
      read_frames(packet, payload.bytes);
      return true;
    }
    if (payload.number != field::packet::service_event) return false;
    if (started_.clock == none && field_of(payload.bytes, field::service_event::tracing_started))
      started_ = packet.time;
    return true;
  }

  void finish() override {
    Clocks& clocks = context_.clocks;
    for (FrameSlice& one : slices_) {
      one.frame.ts = clocks.to_trace(one.start);
      const Timestamp end = one.end.clock == none ? no_time : clocks.to_trace(one.end);
      if (end >= one.frame.ts) one.frame.dur = Duration::exactly(end - one.frame.ts);
      // Once a frame's prediction has expired, only its end is real (SurfaceFlinger's FrameTimeline.cpp,
      // traceActuals).
      if (one.expired && one.frame.dur.is_known() && end >= TimelineFrame::placeholder_dur) {
        one.frame.ts = end - TimelineFrame::placeholder_dur;
        one.frame.dur = Duration::exactly(TimelineFrame::placeholder_dur);
      }
    }
    std::erase_if(slices_, [](const FrameSlice& one) { return one.frame.ts == no_time; });
    sort_by_time(slices_, [](const FrameSlice& one) { return one.frame.ts; });

    // All the surfaces that an app draws for one vsync share its expectation.
    const auto key = [](const FrameSlice& one) {
      return std::tuple(one.pid, one.frame.token, one.frame.layer == none);
    };
    std::map<std::tuple<std::int32_t, std::int64_t, bool>, const TimelineFrame*> expected;
    for (const FrameSlice& one : slices_) {
      if (!one.actual) expected[key(one)] = &one.frame;
    }
    // The compositor reports a frame only when the next is shown, which may be minutes later.
    const Timestamp started = started_.clock == none || slices_.empty() ? 0 : clocks.to_trace(started_);
    std::int64_t stale = 0;
    for (const FrameSlice& one : slices_) {
      if (!one.actual) continue;
      if (one.frame.dur.is_known() && one.frame.ts + one.frame.dur.extent() < started) {
        ++stale;
        continue;
      }
      const auto row = static_cast<RowId>(model_.frame_timeline.size());
      context_.add(one.start, {.pid = one.pid, .detail = app::frame(row)});
      TimelineFrame& frame = model_.frame_timeline.emplace_back(one.frame);
      if (const auto found = expected.find(key(one)); found != expected.end() && !one.expired) {
        frame.expected_ts = found->second->ts;
        frame.expected_dur = found->second->dur;
      }
    }
    model_.add_diagnostic(
        {"stale_frames", stale, Harm::harmless,
         text::format_count(stale, "frame") + " that had ended before the recording began, left out"});
  }

 private:
  struct FrameSlice {
    bool actual;
    std::int32_t pid;
    Reading start;
    Reading end;
    TimelineFrame frame;
    bool expired = false;
  };

  void read_frames(const Envelope& packet, std::string_view message) {
    namespace kind = field::frame_timeline;
    if (packet.time.clock == none) throw Damage();
    for (const Field& part : Fields(message)) {
      if (part.number > kind::frame_end) continue;
      const Record<field::surface::prediction_type> fields(part.bytes);
      const std::uint64_t cookie = fields[field::timeline_frame::cookie].value;
      if (part.number == kind::frame_end) {
        if (const RowId row = open_.take(cookie); row != none) slices_[row].end = packet.time;
        continue;
      }
      const bool of_surface = part.number >= kind::expected_surface;
      const field::FrameFields& f = of_surface ? field::surface_frame : field::display_frame;
      FrameSlice one{.actual = part.number == kind::actual_surface || part.number == kind::actual_display,
                     .pid = fields[f.pid].id(),
                     .start = packet.time,
                     .frame = {.token = fields[field::timeline_frame::token].int64()}};
      one.frame.present_type = fields[f.present_type].uint32();
      one.frame.jank_type = fields[f.jank_type].uint32();
      one.frame.on_time_finish = fields[f.on_time_finish].value != 0;
      one.frame.gpu_composition = fields[f.gpu_composition].value != 0;
      if (of_surface) {
        one.frame.layer = model_.strings.intern(fields[field::surface::layer_name].bytes);
        one.frame.display_token = fields[field::surface::display_token].int64();
        one.expired = fields[field::surface::prediction_type].value == field::prediction::expired;
      }
      open_.put(cookie, static_cast<RowId>(slices_.size()));
      slices_.push_back(one);
    }
  }

  /// When the recorder says that it started.
  Reading started_;
  std::vector<FrameSlice> slices_;
  /// By their cookies.
  FlatMap<std::uint64_t> open_;
};

}  // namespace

std::unique_ptr<PacketDecoder> frame_timeline_decoder(PacketContext& context) {
  return std::make_unique<FrameTimeline>(context);
}

}  // namespace zonetrace::trace::perfetto
