#pragma once

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/message.hpp"
#include "trace/import/perfetto/sequences.hpp"

namespace zonetrace::trace::perfetto {

/// Turns interned call stacks into the model's. Symbols may be appended to a trace, so this is for its end.
class CallStacks {
 public:
  CallStacks(Model& model, const InternedMessages& interned) : model_(model), interned_(interned) {}

  /// What a symbolizer found out about one library. Throws Damage.
  void add_symbols(std::string_view module_symbols) {
    namespace f = field::module_symbols;
    const StringId path = model_.strings.intern(field_of(module_symbols, f::path).bytes);
    const StringId build_id = model_.strings.intern(field_of(module_symbols, f::build_id).bytes);
    for (const Field& entry : Fields(module_symbols)) {
      if (entry.number != f::address_symbols) continue;
      std::vector<StringId> functions;
      for (const Field& line : Fields(entry.bytes)) {
        if (line.number != field::address_symbols::lines) continue;
        functions.push_back(function_named(field_of(line.bytes, field::symbol_line::function_name).bytes));
      }
      if (functions.empty()) continue;
      std::reverse(functions.begin(), functions.end());
      symbols_[{path, build_id, field_of(entry.bytes, field::address_symbols::address).value}] = functions;
    }
  }

  /// Empty if the trace lacks it or it is damaged, and `none` if it has no frames.
  std::optional<StackId> interned(std::uint32_t generation, std::uint64_t iid) try {
    const InternedKey key{generation, field::interned_data::callstacks, iid};
    StackId stack = stacks_.find(key);
    if (stack != none) return stack;
    if (interned_.message(key).empty()) return std::nullopt;
    std::size_t depth = 0;
    each_varint(interned_.message(key), field::callstack::frame_ids, [&](std::uint64_t frame) {
      if (depth > deepest_stack) return;
      const ResolvedFrame& resolved = resolve_frame(generation, frame);
      for (const StringId function : resolved.functions) push(stack, depth, function, resolved.module);
    });
    if (stack != none) stacks_.put(key, stack);
    return stack;
  } catch (const Damage&) {
    return std::nullopt;
  }

  /// One that a sample spells out. Throws Damage.
  StackId inline_stack(std::string_view callstack) {
    StackId stack = none;
    std::size_t depth = 0;
    for (const Field& frame : Fields(callstack)) {
      if (frame.number != field::inline_callstack::frame) continue;
      push(stack, depth, function_named(field_of(frame.bytes, field::inline_frame::function_name).bytes),
           none);
    }
    return stack;
  }

  /// The stacks that were deeper than the limit, and lost their innermost frames.
  std::int64_t too_deep() const { return too_deep_; }

 private:
  static constexpr std::size_t deepest_stack = 4096;
  static constexpr std::size_t longest_path = 4096;

  /// One address: several functions if they were inlined, the outermost first.
  struct ResolvedFrame {
    std::vector<StringId> functions;
    StringId module = none;
  };

  const ResolvedFrame& resolve_frame(std::uint32_t generation, std::uint64_t frame_iid) {
    namespace kind = field::interned_data;
    const InternedKey key{generation, kind::frames, frame_iid};
    if (const std::uint32_t index = frame_indexes_.find(key); index != none) return frames_[index];

    const Record<field::frame::rel_pc> frame(interned_.message(key));
    const std::string_view mapping =
        interned_.message({generation, kind::mappings, frame[field::frame::mapping].value});
    std::string path;
    each_varint(mapping, field::mapping::path_parts, [&](std::uint64_t iid) {
      const std::string_view name = interned_.text({generation, kind::mapping_paths, iid});
      if (name.empty() || path.size() + name.size() > longest_path) return;
      // Chrome gives the whole path as one part (Perfetto's profile_packet_utils.cc, MakeMappingName).
      if (!name.starts_with('/') && !(path.empty() && name.starts_with('['))) path += '/';
      path += name;
    });
    if (const Field own = field_of(mapping, field::mapping::own_path)) path = own.bytes;
    ResolvedFrame resolved{.module = path.empty() ? none : model_.strings.intern(path)};
    const StringId build_id = model_.strings.find(
        interned_.text({generation, kind::build_ids, field_of(mapping, field::mapping::build_id).value}));
    if (const auto found = symbols_.find({resolved.module, build_id, frame[field::frame::rel_pc].value});
        found != symbols_.end()) {
      resolved.functions = found->second;
    } else {
      resolved.functions = {function_named(
          interned_.text({generation, kind::function_names, frame[field::frame::function_name].value}))};
    }
    frame_indexes_.put(key, static_cast<std::uint32_t>(frames_.size()));
    return frames_.emplace_back(std::move(resolved));
  }

  StringId function_named(std::string_view symbol) {
    if (symbol.empty()) return none;
    if (!symbol.starts_with("_Z")) return model_.strings.intern(symbol);
    const std::unique_ptr<char, decltype(&std::free)> plain(
        abi::__cxa_demangle(std::string(symbol).c_str(), nullptr, nullptr, nullptr), &std::free);
    return model_.strings.intern(plain ? plain.get() : symbol);
  }

  void push(StackId& stack, std::size_t& depth, StringId function, StringId module) {
    if (++depth <= deepest_stack) stack = model_.stacks.intern({stack, function, module});
    if (depth == deepest_stack + 1) ++too_deep_;
  }

  Model& model_;
  const InternedMessages& interned_;
  /// By the module's path, its build id and the address.
  std::map<std::tuple<StringId, StringId, std::uint64_t>, std::vector<StringId>> symbols_;
  FlatMap<InternedKey> stacks_;
  FlatMap<InternedKey> frame_indexes_;
  std::vector<ResolvedFrame> frames_;
  std::int64_t too_deep_ = 0;
};

}  // namespace zonetrace::trace::perfetto
