// What a GPU's driver says that each of its hardware queues did.
#include <fmt/core.h>

#include <map>

#include "runtime/text/escape.hpp"
#include "trace/import/perfetto/gpu_fields.hpp"
#include "trace/import/perfetto/packet_decoder.hpp"
#include "trace/model/gpu_names.hpp"

namespace zonetrace::trace::perfetto {
namespace {

class RenderStages final : public PacketDecoder {
 public:
  using PacketDecoder::PacketDecoder;

  bool read(const Envelope& packet, const Field& payload) override {
    if (payload.number != field::gpu_packet::render_stage) return false;
    namespace f = field::gpu_stage;
    const Record<f::name_iid> event(payload.bytes);
    read_specifications(event[f::specifications].bytes);
    if (!event[f::event_id] && !event[f::duration]) return true;
    if (packet.time.clock == none || event[f::duration].value >= time_limit) throw Damage();

    const auto interned = [&](std::uint32_t table, std::uint32_t iid_field) {
      return context_.interned.message({packet.sequence.generation, table, event[iid_field].value});
    };
    const auto interned_name = [&](std::uint32_t table, std::uint32_t iid_field) {
      const std::string_view name = field_of(interned(table, iid_field), field::interned::text).bytes;
      return !event[iid_field] || name.empty() ? none : names_(name);
    };
    const auto part = [&](std::uint32_t iid_field, std::uint32_t index_field) {
      if (!event[iid_field]) return Part{none, event[index_field].value, true};
      return Part{interned_name(field::gpu_interned::specifications, iid_field), event[iid_field].value,
                  false};
    };
    Stage stage{.queue = part(f::queue_iid, f::queue_id),
                .stage = part(f::stage_iid, f::stage_id),
                .context = event[f::context].value,
                .gpu = event[f::gpu].int32()};
    const StringId own_name = event[f::name].bytes.empty()
                                  ? interned_name(field::interned_data::event_names, f::name_iid)
                                  : names_(event[f::name].bytes);
    if (own_name != none) stage.stage.name = own_name;

    // Stages of one queue may overlap in any way, so each has a stack of its own, apart from track events'.
    const app::Slice slice{.phase = event[f::duration] ? app::Phase::complete : app::Phase::instant,
                           .track_key = std::uint64_t{1} << 62 | stages_.size(),
                           .dur = event[f::duration].int64(),
                           .args = args_of(payload.bytes, event[f::submission])};
    const std::int32_t pid =
        field_of(interned(field::gpu_interned::contexts, f::context), field::gpu_context::pid).id();
    stage.row = context_.add(packet.time, {.pid = pid > 0 ? pid : no_id, .detail = slice});
    stages_.push_back(stage);
    return true;
  }

  // The older specifications hold for the whole trace, and may stand later in the file than their stages.
  void finish() override {
    for (const Stage& stage : stages_) {
      AppEvent& event = context_.events[stage.row];
      auto& slice = std::get<app::Slice>(event.detail);
      slice.name = names_(name_of_part(stage.stage, stage_names_, "stage"));
      slice.track =
          names_(fmt::format("{}{}{}", gpu_queue_track, name_of_part(stage.queue, queue_names_, "queue"),
                             stage.gpu == 0 ? "" : fmt::format(" (GPU {})", stage.gpu)));
      if (const auto owner = owners_.find(stage.context); event.pid == no_id && owner != owners_.end())
        event.pid = owner->second;
    }
  }

 private:
  /// A queue or a kind of stage.
  struct Part {
    StringId name;
    std::uint64_t id;
    /// `id` is its place among the older specifications.
    bool is_listed;
  };

  struct Stage {
    RowId row = none;
    Part queue;
    Part stage;
    std::uint64_t context;
    std::int32_t gpu;
  };

  std::string name_of_part(const Part& part, const std::vector<std::string>& listed,
                           std::string_view kind) const {
    if (part.name != none) return std::string(model_.strings[part.name]);
    if (part.is_listed && part.id < listed.size() && !listed[part.id].empty()) return listed[part.id];
    return fmt::format("{} #{}", kind, part.id);
  }

  void read_specifications(std::string_view message) {
    namespace f = field::gpu_specifications;
    std::vector<std::string> queues, stages;
    for (const Field& part : Fields(message)) {
      if (part.number == f::context) {
        const Record<field::gpu_context::pid> context(part.bytes);
        if (const std::int32_t pid = context[field::gpu_context::pid].id(); pid > 0)
          owners_[context[field::gpu_context::id].value] = pid;
      } else if (part.number == f::queue || part.number == f::stage) {
        (part.number == f::queue ? queues : stages)
            .emplace_back(field_of(part.bytes, field::gpu_named::name).bytes);
      }
    }
    if (!queues.empty()) queue_names_ = std::move(queues);
    if (!stages.empty()) stage_names_ = std::move(stages);
  }

  PayloadRef args_of(std::string_view event, const Field& submission) {
    std::string json = submission ? fmt::format(",\"submission_id\":{}", submission.uint32()) : "";
    for (const Field& part : Fields(event)) {
      if (part.number != field::gpu_stage::extra) continue;
      text::append_json_string(json += ',', field_of(part.bytes, field::gpu_named::name).bytes);
      text::append_json_string(json += ':', field_of(part.bytes, field::gpu_named::value).bytes);
    }
    if (json.empty()) return {0, 0};
    json.front() = '{';
    json += '}';
    if (json.size() >> PayloadRef::size_bits != 0) throw Damage();
    return model_.app_slices.add_args(json);
  }

  kernel::Names names_{model_.strings};
  std::vector<Stage> stages_;
  std::vector<std::string> queue_names_;
  std::vector<std::string> stage_names_;
  /// By context, its pid.
  std::map<std::uint64_t, std::int32_t> owners_;
};

}  // namespace

std::unique_ptr<PacketDecoder> render_stage_decoder(PacketContext& context) {
  return std::make_unique<RenderStages>(context);
}

}  // namespace zonetrace::trace::perfetto
