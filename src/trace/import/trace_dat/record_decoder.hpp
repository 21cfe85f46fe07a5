#pragma once

#include <unordered_map>

#include "trace/import/builder/builder.hpp"
#include "trace/import/builder/event_kind.hpp"
#include "trace/import/text/payload_decoder.hpp"
#include "trace/import/text/stored_text.hpp"
#include "trace/import/trace_dat/event_formats.hpp"

namespace zonetrace::trace::trace_dat {

/// Turns records, in time order, into the builder's events.
class RecordDecoder {
 public:
  /// Takes the file's formats and symbols.
  RecordDecoder(DatFile& dat, Model& model, Builder& builder);

  void add(Timestamp ts, const CpuData& source, std::string_view record);
  /// Gives the model its payloads and the diagnostics about records.
  void finish();

 private:
  struct Kind {
    const RecordType* type = nullptr;
    std::uint16_t id = 0;
    /// The first tracing instance that logged it.
    std::uint32_t instance = 0;
  };

  const Kind& kind_of(std::string_view record, std::uint32_t instance);
  bool decode(const Kind& kind, std::string_view record, Event& event);
  bool decode_marker(std::string_view text, Event& event);
  bool decode_declared(const RecordType& type, std::string_view record, Event& event);
  StringId function_at(std::uint64_t address);
  void add_stack(const Kind& kind, std::string_view record, const Event& event);

  const bool big_endian_;
  Model& model_;
  Builder& builder_;
  std::unique_ptr<EventFormats> formats_;
  PayloadDecoder decoder_{model_.strings};
  PayloadStore records_;
  FlatMap<std::int32_t> task_names_;
  FlatMap<std::uint64_t> functions_;
  std::unordered_map<std::int32_t, std::int64_t> open_calls_;
  PerId<Kind> kinds_;
  PerId<const RecordType*> last_on_cpu_;
  kernel::Names names_{model_.strings};
  kernel::Values values_;
  std::string text_;
  std::int64_t unknown_ = 0;
  std::int64_t malformed_ = 0;
  std::int64_t repeated_ = 0;
  std::int64_t unnested_markers_ = 0;
};

}  // namespace zonetrace::trace::trace_dat
