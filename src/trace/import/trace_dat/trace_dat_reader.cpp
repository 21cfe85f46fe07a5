#include <fmt/format.h>

#include <deque>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/time_order.hpp"
#include "trace/import/common/format.hpp"
#include "trace/import/trace_dat/cpu_records.hpp"
#include "trace/import/trace_dat/record_decoder.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace trace_dat {
namespace {

using text::format_count;

/// CPUs are read side by side, so a stream must be kept.
std::shared_ptr<StoredText> stored_file(TraceBytes& bytes) {
  if (bytes.plain_file) return std::make_shared<FileText>(bytes.plain_file);
  PayloadStore store;
  std::uint64_t size = 0;
  for (std::string_view piece; !(piece = bytes.stream->peek(64 << 10)).empty();
       bytes.stream->skip(piece.size())) {
    bytes.settings.check_unpacked_size(size += piece.size());
    bytes.settings.progress(size);
    store.add(piece);
  }
  return store.finish();
}

/// Otherwise a small file could list the same pages thousands of times.
void refuse_overlaps(std::vector<CpuData> cpus, std::uint64_t file_size) {
  std::ranges::sort(cpus, {}, &CpuData::offset);
  const auto overlap = [&](const CpuData& a, const CpuData& b) {
    return a.offset == b.offset || (b.offset < file_size && b.offset - a.offset < a.size);
  };
  if (std::ranges::adjacent_find(cpus, overlap) != cpus.end())
    damaged("the events of two CPUs lie in the same place");
}

class Reader {
 public:
  Reader(const StoredText& file, DatFile& dat, const TraceBytes& bytes)
      : file_(file), dat_(dat), bytes_(bytes) {}

  std::unique_ptr<Model> read() {
    refuse_overlaps(dat_.cpus, file_.size());
    merge_cpus();
    const std::string cut = why_cut();
    if (!builder_.has_events()) {
      if (!cut.empty()) throw Failure("no events could be read: " + cut);
      if (pages_.damaged > 0) damaged("none of its pages of events can be read");
      throw Failure(
          "no events: the recording caught nothing; enable some, as in 'trace-cmd record -e sched'");
    }
    add_facts();
    report_cut(*model_, cut);
    builder_.lost_edges().end = builder_.lost_edges().whole_cpus = !cut.empty();
    report_losses();
    decoder_.finish();
    builder_.finish({});
    return std::move(model_);
  }

 private:
  /// Where times are equal, the lower CPU comes first (trace-cmd's trace-input.c, tracecmd_iterate_events).
  void merge_cpus() {
    RunMerger merger;
    std::deque<CpuRecords> cpus;
    const auto time_of = [&](const CpuRecords& cpu) { return dat_.clock.time_of(cpu.raw_time()); };
    for (const CpuData& data : dat_.cpus) {
      CpuRecords& cpu = cpus.emplace_back(file_, dat_, data, pages_);
      if (cpu.advance()) merger.add(time_of(cpu), static_cast<std::uint32_t>(cpus.size() - 1));
    }
    Timestamp last = 0;
    for (RunMerger::Key first = merger.first(); first != RunMerger::no_run;) {
      const Timestamp ts = RunMerger::time_of(first);
      CpuRecords& cpu = cpus[RunMerger::order_of(first)];
      if (cpu.follows_gap()) {
        const Event gap{.ts = last, .cpu = cpu.data().cpu, .detail = event::Gap{}};
        builder_.add(std::span(&gap, 1));
      }
      steps_back_ += ts < last ? 1 : 0;
      last = std::max(last, ts);
      decoder_.add(last, cpu.data(), cpu.record());
      first = cpu.advance() ? merger.advance(first, time_of(cpu)) : merger.end(first);
    }
  }

  void count_bytes(std::uint64_t size) {
    if ((page_bytes_ += size) <= bytes_reported_ + (1 << 20)) return;
    bytes_reported_ = page_bytes_;
    if (!dat_.compression.empty()) bytes_.settings.check_unpacked_size(page_bytes_);
    bytes_.settings.progress(std::min(page_bytes_, file_.size()));
  }

  std::string why_cut() const {
    if (!dat_.cut && !pages_.cut) return bytes_.containers.cut;
    if (dat_.cpus.empty()) return "the file stops before its events begin";
    return fmt::format(
        "the file stops after {}, and CPUs are stored one after another, so the last may be missing{}",
        format_count(static_cast<std::int64_t>(file_.size()), "byte"),
        dat_.cpus_inferred ? "; their numbers are inferred from their order" : "");
  }

  void add_facts() {
    model_->add_fact("format", "trace.dat");
    model_->add_fact("format_version", std::to_string(dat_.version));
    model_->add_fact("compression", dat_.compression);
    model_->add_fact("clock", dat_.clock.name);
    // `Linux HOST RELEASE MACHINE`
    std::string_view uname = dat_.uname;
    take_word(uname);
    take_word(uname);
    model_->add_fact("kernel", std::string(take_word(uname)));
    model_->add_fact("architecture", std::string(take_word(uname)));
    std::vector<std::string> instances = dat_.instances;
    std::erase(instances, "");
    model_->add_fact("instances", fmt::format("{}", fmt::join(instances, ", ")));
    if (dat_.clock.counts_ticks()) model_->add_fact("time_unit", "ticks");
    for (std::uint32_t cpu = 0; cpu < dat_.cpu_count; ++cpu) builder_.add_cpu(static_cast<CpuId>(cpu));
  }

  void report_losses() {
    CpuStats all;
    for (const auto& [cpu, stats] : dat_.stats) {
      all.overwritten += stats.overwritten;
      all.dropped += stats.dropped;
    }
    // `dropped` counts what came while a buffer that does not overwrite was full.
    builder_.lost_edges().start = all.overwritten > 0 && pages_.lost_events == 0;
    builder_.lost_edges().end |= all.dropped > 0 && pages_.lost_events == 0;
    // Pages and statistics both count what was overwritten.
    const std::int64_t lost = std::max(pages_.lost_events, all.overwritten) + all.dropped;
    model_->add_diagnostic(
        {"lost_events", lost, Harm::answers_may_be_wrong,
         fmt::format("{}{} lost; all CPUs have events from {}", pages_.uncounted_loss ? "at least " : "",
                     format_count(lost, "event"), text::format_timestamp(builder_.all_cpus_seen_from())),
         "Record with a larger buffer (trace-cmd record -b KB) or fewer events."});
    model_->add_diagnostic(
        {"damaged_pages", pages_.damaged, Harm::answers_may_be_wrong,
         format_count(pages_.damaged, "damaged page") + " of events could not be read to the end",
         "Copy the file again."});
    model_->add_diagnostic({"out_of_order", steps_back_, Harm::answers_may_be_wrong,
                            format_count(steps_back_, "event") +
                                " earlier than the one before on the same CPU, and given that one's time"});
    model_->add_diagnostic({"clock_in_ticks", dat_.clock.counts_ticks() ? 1 : 0, Harm::answers_may_be_wrong,
                            "the clock counts ticks of unknown length, which are shown as nanoseconds",
                            "Record with trace-cmd record -C mono, or with --tsc2nsec."});
  }

  const StoredText& file_;
  DatFile& dat_;
  const TraceBytes& bytes_;
  std::unique_ptr<Model> model_ = std::make_unique<Model>();
  Builder builder_{*model_};
  RecordDecoder decoder_{dat_, *model_, builder_};
  PageReport pages_{[this](std::uint64_t size) { count_bytes(size); }};
  std::uint64_t page_bytes_ = 0;
  std::uint64_t bytes_reported_ = 0;
  std::int64_t steps_back_ = 0;
};

std::unique_ptr<Model> read_file(TraceBytes bytes) {
  const std::shared_ptr<StoredText> file = stored_file(bytes);
  DatFile dat = read_dat_file(*file);
  if (!dat.text) return Reader(*file, dat, bytes).read();
  bytes.containers.layers.emplace_back("trace.dat");
  if (dat.cut && bytes.containers.cut.empty()) bytes.containers.cut = "the file stops within its text";
  Input text = std::make_unique<PeekStream>(std::move(*dat.text));
  const bool is_graph = function_graph_format.recognises(text->peek(head_size));
  return (is_graph ? function_graph_format : ftrace_text_format)
      .read({std::move(text), nullptr, bytes.containers, bytes.settings});
}

}  // namespace
}  // namespace trace_dat

const Format trace_dat_format{trace_dat::has_magic, trace_dat::read_file};

}  // namespace zonetrace::trace
