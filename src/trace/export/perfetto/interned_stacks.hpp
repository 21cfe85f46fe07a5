#pragma once

#include <vector>

#include "trace/export/kernel_events.hpp"
#include "trace/export/perfetto/packets.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {

/// Writes each call stack of one sequence once, with its frames and names. An iid is never 0
/// (profile_common.proto).
class InternedStacks {
 public:
  explicit InternedStacks(const Model& model) : model_(model) {}

  /// Its iid is its id plus 1.
  void add(Proto interned, StackId stack) {
    if (!is_new(field::interned_data::callstacks, stack)) return;
    std::vector<std::uint64_t> frames;
    for (StackId at = stack; at != none; at = model_.stacks[at].caller)
      frames.push_back(intern_frame(interned, model_.stacks[at]));
    Proto entry = interned.nest(field::interned_data::callstacks);
    entry.number(field::callstack::iid, stack + 1);
    for (; !frames.empty(); frames.pop_back()) entry.number(field::callstack::frame_ids, frames.back());
  }

 private:
  bool is_new(std::uint32_t table, std::uint32_t id) {
    return known_.put(std::uint64_t{table} << 32 | id, 0) == none;
  }

  std::uint64_t intern_text(Proto& interned, std::uint32_t table, std::string_view text) {
    const StringId id = texts_.intern(text);
    if (is_new(table, id)) add_interned(interned, table, id + 1, text);
    return id + 1;
  }

  /// Perfetto needs a mapping for every frame, and joins its parts with slashes (profile_packet_utils.cc,
  /// MakeMappingName).
  std::uint64_t intern_mapping(Proto& interned, StringId module) {
    const std::uint64_t iid = module == none ? 1 : std::uint64_t{module} + 2;
    if (!is_new(field::interned_data::mappings, module)) return iid;
    std::vector<std::uint64_t> parts;
    const std::string_view name = text_or_empty(model_, module);
    for (std::string_view path = name; !path.empty();) {
      if (const std::string_view part = take_until(path, '/'); !part.empty())
        parts.push_back(intern_text(interned, field::interned_data::mapping_paths, part));
    }
    const std::uint64_t no_build_id = intern_text(interned, field::interned_data::build_ids, "");
    Proto mapping = interned.nest(field::interned_data::mappings);
    mapping.number(field::interned::iid, iid).number(field::mapping::build_id, no_build_id);
    for (const std::uint64_t part : parts) mapping.number(field::mapping::path_parts, part);
    if (!name.empty()) mapping.text(field::mapping::own_path, name);
    return iid;
  }

  std::uint64_t intern_frame(Proto& interned, StackFrame frame) {
    frame.caller = none;
    const std::uint64_t iid = frames_.intern(frame) + 1;
    if (!is_new(field::interned_data::frames, static_cast<std::uint32_t>(iid))) return iid;
    const std::uint64_t mapping = intern_mapping(interned, frame.module);
    const std::uint64_t name =
        intern_text(interned, field::interned_data::function_names, text_or_empty(model_, frame.function));
    Proto entry = interned.nest(field::interned_data::frames);
    entry.number(field::interned::iid, iid).number(field::frame::function_name, name);
    entry.number(field::frame::mapping, mapping);
    return iid;
  }

  const Model& model_;
  FlatMap<std::uint64_t> known_;
  StringPool texts_;
  Stacks frames_;
};

}  // namespace zonetrace::trace::exporting
