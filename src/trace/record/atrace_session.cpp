#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "runtime/cpu/words.hpp"
#include "trace/model/words.hpp"
#include "trace/record/phone.hpp"

namespace zonetrace::record {
namespace {

/// Takes atrace's output in pieces: some words, a line "TRACE:", then one zlib stream (AOSP's
/// cmds/atrace/atrace.cpp, main and dumpTrace).
class Dump {
 public:
  explicit Dump(TraceFile& file) : file_(file) {
    if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
  }
  Dump(const Dump&) = delete;
  Dump& operator=(const Dump&) = delete;
  ~Dump() { inflateEnd(&stream_); }

  void take(std::string_view piece) {
    if (found_) return inflate_piece(piece);
    constexpr std::string_view label = "TRACE:\n";
    const std::size_t at = words_.append(piece).find(label);
    found_ = at != trace::npos;
    if (!found_) return;
    inflate_piece(std::string_view(words_).substr(at + label.size()));
    words_.resize(at);
  }

  bool empty() const { return head_.empty(); }
  bool whole() const { return status_ == Z_STREAM_END; }
  const std::string& words() const { return words_; }

  std::int64_t overwritten_events() const {
    std::string_view head = head_;
    std::string_view counts =
        trace::take_after_last(head, "entries-in-buffer/entries-written: ").value_or("");
    const std::int64_t kept = trace::take_integer<std::uint32_t>(counts).value_or(0);
    trace::skip_prefix(counts, "/");
    return std::max(trace::take_integer<std::int64_t>(counts).value_or(0), kept) - kept;
  }

 private:
  void inflate_piece(std::string_view piece) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
    stream_.avail_in = static_cast<uInt>(piece.size());
    while (status_ == Z_OK) {
      stream_.next_out = reinterpret_cast<Bytef*>(text_.data());
      stream_.avail_out = static_cast<uInt>(text_.size());
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_BUF_ERROR) return;  // it wants the next piece
      status_ = status;
      const std::string_view text(text_.data(), text_.size() - stream_.avail_out);
      head_ += text.substr(0, 1024 - head_.size());
      // If the transfer breaks off, half a line could read as another name or number.
      const std::size_t whole_lines = unwritten_.append(text).rfind('\n') + 1;
      file_.write(std::string_view(unwritten_).substr(0, whole_lines));
      unwritten_.erase(0, whole_lines);
      if (whole() && !unwritten_.empty()) file_.write(unwritten_ + "\n");
    }
  }

  TraceFile& file_;
  z_stream stream_{};
  int status_ = Z_OK;
  bool found_ = false;
  std::string words_;
  std::string head_;
  std::string unwritten_;
  std::string text_ = std::string(256 << 10, '\0');
};

void add_process_names(const Phone& phone, const Request& request, TraceFile& file) {
  constexpr int first_with_toybox_ps = 26;
  const auto listing = trace::without_throwing<std::string>([&] {
    return phone.adb.output_of(
        phone.api_level < first_with_toybox_ps
            ? "ps -t 2>/dev/null"
            : "ps -A -o USER,PID,PPID,NAME 2>/dev/null; ps -AT -o USER,PID,TID,CMD 2>/dev/null");
  });
  if (listing) file.write("PROCESS DUMP\n" + listing->substr(0, listing->rfind('\n') + 1));
  if (!listing) request.tell("warning", "the trace has no full process names: " + listing.error().message);
}

}  // namespace

Outcome record_with_atrace(const Phone& phone, const Request& request, TraceFile& file) {
  std::string options = fmt::format("-b {}", request.buffer_kb.value_or(16384));
  if (!request.apps.empty()) options += fmt::format(" -a '{}'", fmt::join(request.apps, ","));
  for (const std::string& category : phone.categories) options += " " + category;
  file.begin(TraceFile::Kind::text, "TRACE:\n", phone.annotations);

  // It is stopped even if the recording fails.
  const auto stop = [](const Adb* adb) {
    (void)trace::without_throwing<std::string>(
        [=] { return adb->output_of("atrace --async_stop >/dev/null"); });
  };
  std::unique_ptr<const Adb, decltype(stop)> running(&phone.adb);
  // exec-out passes on no exit status, and atrace's is 0 even when it fails (AOSP's atrace.cpp, main).
  const std::string said = phone.adb.output_of("atrace --async_start " + options);
  if (!trace::contains(said, "capturing trace") || trace::contains(said, "unable to start")) {
    throw trace::Failure("atrace did not start: " + cpu::single_spaced(said) +
                         "; stop any other tracing on the phone, or try a smaller --buffer");
  }

  Dump dump(file);
  Outcome outcome = wait_and_save(phone, request, file, [&] {
    try {
      // Older releases set everything up again as they stop, and would shrink the buffer without the same
      // options.
      running.release()->stream("atrace --async_stop -z " + options, std::bind_front(&Dump::take, &dump));
    } catch (const AdbFailure&) {
      // The phone sends its buffer only once, so what arrived is worth keeping.
      if (dump.empty()) throw;
    }
    if (dump.empty()) throw trace::Failure("atrace sent no trace: " + cpu::single_spaced(dump.words()));
    if (dump.whole()) {
      add_process_names(phone, request, file);
    } else {
      request.tell("warning", "the transfer broke off, so the end of the trace is missing; check the cable");
    }
    return dump.whole();
  });
  outcome.lost_events = dump.overwritten_events();
  return outcome;
}

}  // namespace zonetrace::record
