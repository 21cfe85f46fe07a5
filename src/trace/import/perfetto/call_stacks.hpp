#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "trace/import/perfetto/sequences.hpp"

namespace zonetrace::trace::perfetto {

/// Turns interned call stacks into the model's. Symbols may be appended to a trace, so this is for its end.
class CallStacks {
 public:
  CallStacks(Model& model, const InternedMessages& interned) : model_(model), interned_(interned) {}

  /// What a symbolizer found out about one library. Throws Damage.
  void add_symbols(std::string_view module_symbols);
  /// Empty if the trace lacks it or it is damaged, and `none` if it has no frames.
  std::optional<StackId> interned(std::uint32_t generation, std::uint64_t iid);
  /// One that a sample spells out. Throws Damage.
  StackId inline_stack(std::string_view callstack);

  /// The stacks that were deeper than the limit, and lost their innermost frames.
  std::int64_t too_deep() const { return too_deep_; }

 private:
  /// One address: several functions if they were inlined, the outermost first.
  struct ResolvedFrame {
    std::vector<StringId> functions;
    StringId module = none;
  };

  const ResolvedFrame& resolve_frame(std::uint32_t generation, std::uint64_t frame_iid);
  StringId function_named(std::string_view symbol);
  void push(StackId& stack, std::size_t& depth, StringId function, StringId module);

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
