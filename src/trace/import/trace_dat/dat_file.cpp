#include "trace/import/trace_dat/dat_file.hpp"

#include <fmt/core.h>

#include <set>

#include "trace/model/words.hpp"

namespace zonetrace::trace::trace_dat {
namespace {

/// Of options, and in version 7 of the sections that they point to.
enum Id : std::uint16_t {
  options_id = 0,
  date_id = 1,
  cpu_stats_id = 2,
  buffer_id = 3,
  clock_id = 4,
  uname_id = 5,
  offset_id = 7,
  cpu_count_id = 8,
  tsc_id = 14,
  headers_id = 16,
  ftrace_formats_id = 17,
  event_formats_id = 18,
  symbols_id = 19,
  printk_id = 20,
  task_names_id = 21,
  text_buffer_id = 22,
};

constexpr std::size_t format_count_limit = 65536;
constexpr std::size_t cpu_data_limit = 4 * std::size_t{cpu_limit};

std::uint32_t checked_cpu_count(std::uint64_t count) {
  if (count > cpu_limit) damaged(fmt::format("it names {} CPUs, and the limit is {}", count, cpu_limit));
  return static_cast<std::uint32_t>(count);
}

std::uint32_t checked_page_size(std::uint64_t size) {
  if (size < 64 || size > 16 << 20)
    damaged(fmt::format("a page of {} bytes is not from 64 bytes to 16 MiB", size));
  return static_cast<std::uint32_t>(size);
}

/// The number after `label`, or 0.
std::int64_t number_after(std::string_view text, std::string_view label) {
  if (!contains(text, label)) return 0;
  text = trim_front(text.substr(text.find(label) + label.size()));
  return std::clamp<std::int64_t>(take_integer<std::int64_t>(text).value_or(0), 0, std::int64_t{1} << 48);
}

class Parser {
 public:
  explicit Parser(const StoredText& file) : file_(file) {}

  DatFile read() {
    try {
      Cursor in = read_start();
      dat_.version == 6 ? read_version_6(in) : read_version_7(in);
    } catch (const EndOfFile&) {
      dat_.cut = true;
    }
    return std::move(dat_);
  }

 private:
  Cursor at(std::uint64_t offset) const { return {file_, offset, dat_.big_endian}; }

  Cursor read_start() {
    Cursor in = at(magic.size());
    const std::string version = in.string();
    if (!all_digits(version)) damaged("it names no version");
    if (version != "6" && version != "7") {
      throw Failure(
          fmt::format("this is version {} of trace.dat, and zonetrace reads 6 and 7; "
                      "'trace-cmd report -t' prints it as text, which opens",
                      version));
    }
    dat_.version = version == "6" ? 6 : 7;
    dat_.big_endian = in.number(1) != 0;
    in = at(in.offset());
    dat_.long_size = in.number(1) == 4 ? 4 : 8;
    dat_.page_size = checked_page_size(in.number(4));
    return in;
  }

  void read_version_6(Cursor& in) {
    for (std::uint16_t id = headers_id; id <= task_names_id; ++id) read_part(id, in);
    const std::uint32_t cpus = dat_.cpu_count = checked_cpu_count(in.number(4));
    std::string label = in.string();
    if (label == "options  ") {
      for (std::uint64_t id = 0; (id = in.number(2)) != options_id;)
        read_option(id, in.bytes(in.number(4), "an option"));
      label = in.string();
    }
    if (label == "latency  ") {
      dat_.text = in.bytes(in.left(), "the text of a latency tracer");
      return;
    }
    if (label != "flyrecord") damaged("its events are not where they should begin");
    read_cpu_table("", cpus, in);
    if (has_clock_option_) read_clock(in.bytes(std::min<std::uint64_t>(in.number(8), 1024), "the clock"));
    for (const auto& [name, offset] : later_tables_) {
      Cursor table = at(offset);
      if (table.string() != "flyrecord") damaged("the events of an instance are not where they should begin");
      read_cpu_table(name, cpus, table);
    }
  }

  void read_cpu_table(const std::string& instance, std::uint32_t cpus, Cursor& in) {
    dat_.instances.push_back(instance);
    for (std::uint32_t cpu = 0; cpu < cpus; ++cpu) add_cpu(cpu, dat_.page_size, false, in);
  }

  void add_cpu(std::uint64_t cpu, std::uint32_t page_size, bool compressed, Cursor& in) {
    checked_cpu_count(cpu + 1);
    if (dat_.cpus.size() == cpu_data_limit) damaged("it has more than 32,768 buffers, which is the limit");
    const auto instance = static_cast<std::uint32_t>(dat_.instances.size() - 1);
    const CpuData data{static_cast<CpuId>(cpu), instance, in.number(8), in.number(8), page_size, compressed};
    if (data.size != 0) dat_.cpus.push_back(data);
  }

  void read_version_7(Cursor& in) {
    const std::string compression = in.string();
    in.string();
    if (compression != "none" && compression != "zlib" && compression != "zstd")
      throw Failure(
          fmt::format("it is compressed with '{}', and zonetrace reads zstd and zlib", compression));
    if (compression != "none") dat_.compression = compression;
    next_options_ = in.number(8);
    try {
      while (next_options_ != 0) read_section(std::exchange(next_options_, 0), options_id);
      if (!dat_.instances.empty() || dat_.text) return;
    } catch (const EndOfFile&) {
      dat_.cut = true;
    }
    walk_sections(in);
  }

  /// What the options would have pointed to, had the writer or the copy got as far as them.
  void walk_sections(Cursor& in) {
    while (in.left() > 0) {
      const std::uint64_t offset = in.offset();
      const SectionHeader header = read_section_header(in);
      if (header.id == buffer_id && !buffers_read_.contains(offset)) {
        dat_.cut = true;
        const bool whole = header.size != 0 && header.size <= in.left();
        return infer_cpus(in, whole ? in.offset() + header.size : file_.size(), header.compressed);
      }
      const bool is_part = header.id == options_id || (header.id >= headers_id && header.id <= task_names_id);
      if (header.size == 0) return;
      if (is_part && !sections_read_.contains(offset)) read_section(offset, header.id);
      in.skip(header.size);
    }
  }

  /// The list of CPUs follows their data, and is lost. They are written in order, each from the start of a
  /// page (trace-cmd's trace-output.c, tcmd_out_write_cpu_data).
  void infer_cpus(Cursor& in, std::uint64_t end, bool compressed) {
    const auto instance = static_cast<std::uint32_t>(dat_.instances.size());
    dat_.instances.emplace_back();
    const auto next_page = [&] {
      return (in.offset() + dat_.page_size - 1) / dat_.page_size * dat_.page_size;
    };
    CpuId cpu = 0;
    for (std::uint64_t last_ts = 0, start = 0; (start = next_page()) < end;) {
      in.skip(start - in.offset());
      const std::uint64_t chunks = compressed ? in.number(4) : 0;
      const std::uint64_t ts = compressed ? 0 : in.number(8);
      // Among plain pages, time only goes back where the next CPU's begin.
      if (compressed ? chunks != 0 : std::exchange(last_ts, ts) > ts || !dat_.cpus_inferred) {
        while (dat_.stats.contains(cpu) && dat_.stats[cpu].events == 0) ++cpu;
        if (cpu >= cpu_limit) return;
        dat_.cpus.push_back({cpu++, instance, start, 0, dat_.page_size, compressed});
        dat_.cpus_inferred = true;
      }
      if (!compressed) dat_.cpus.back().size += dat_.page_size;
      for (std::uint64_t chunk = 0; chunk < chunks; ++chunk) in.skip(in.number(4) + 4);
    }
  }

  struct SectionHeader {
    std::uint64_t id;
    bool compressed;
    std::uint64_t size;
  };

  static SectionHeader read_section_header(Cursor& in) {
    SectionHeader header{in.number(2), (in.number(2) & 1) != 0, 0};
    in.skip(4);
    header.size = in.number(8);
    return header;
  }

  void read_section(std::uint64_t offset, std::uint64_t id) {
    constexpr std::size_t section_limit = 4096;
    if (!sections_read_.insert(offset).second || sections_read_.size() > section_limit)
      damaged("its sections point to each other in a circle, or are more than 4,096");
    Cursor in = at(offset);
    const SectionHeader header = read_section_header(in);
    if (header.id != id)
      damaged(fmt::format("the section at byte {} is not of the kind it should be", offset));
    auto bytes = header.compressed ? in.unpack(dat_.compression, Cursor::part_size_limit, "a section")
                                   : in.bytes(header.size, "a section");
    if (!bytes) damaged(fmt::format("the section at byte {} does not unpack", offset));
    if ((section_bytes_ += bytes->size()) > 2 * Cursor::part_size_limit)
      damaged("its sections hold more than 512 MiB besides events, which is the limit");
    Cursor section(std::move(*bytes), dat_.big_endian);
    if (id != options_id) return read_part(id, section);
    for (std::uint64_t option = 0; (option = section.number(2)) != options_id;)
      read_option(option, section.bytes(section.number(4), "an option"));
    section.skip(4);
    next_options_ = section.number(8);
  }

  void read_part(std::uint64_t id, Cursor& in) {
    if (id == headers_id) {
      if (in.string() != "header_page") damaged("it lacks the layout of a page");
      const std::string layout = in.bytes(in.number(8), "the layout of a page");
      const std::int64_t size =
          number_after(layout.substr(std::min(layout.find(" commit;"), layout.size())), "size:");
      if (size == 4 || size == 8) dat_.long_size = static_cast<std::size_t>(size);
      if (in.string() != "header_event") damaged("it lacks the layout of an event");
      in.skip(in.number(8));
    } else if (id == ftrace_formats_id) {
      read_formats("ftrace", in);
    } else if (id == event_formats_id) {
      for (std::uint64_t systems = in.number(4); systems > 0; --systems) read_formats(in.string(), in);
    } else if (id == symbols_id) {
      dat_.symbols = in.bytes(in.number(4), "the kernel's symbols");
    } else if (id == printk_id) {
      dat_.printk_formats = in.bytes(in.number(4), "the printk formats");
    } else {
      dat_.task_names = in.bytes(in.number(8), "the names of tasks");
    }
  }

  void read_formats(const std::string& system, Cursor& in) {
    const std::uint64_t count = in.number(4);
    if (dat_.formats.size() + count > format_count_limit)
      damaged("it has more than 65,536 event formats, which is the limit");
    for (std::uint64_t done = 0; done < count; ++done)
      dat_.formats.push_back({system, in.bytes(in.number(8), "an event format")});
  }

  void read_option(std::uint64_t id, const std::string& bytes) {
    Cursor in(bytes, dat_.big_endian);
    const std::string_view text = bytes.c_str();
    if (id == date_id || id == offset_id) {
      // A date is in microseconds (trace-cmd's trace-input.c, handle_options).
      const auto value = static_cast<std::uint64_t>(std::strtoll(bytes.c_str(), nullptr, 0));
      dat_.clock.offset = static_cast<std::int64_t>(static_cast<std::uint64_t>(dat_.clock.offset) +
                                                    value * (id == date_id ? 1000 : 1));
    } else if (id == cpu_stats_id && contains(text, "CPU: ")) {
      const CpuStats stats{number_after(text, "entries:") + number_after(text, "read events:"),
                           number_after(text, "\noverrun:"), number_after(text, "dropped events:")};
      dat_.stats.try_emplace(static_cast<CpuId>(number_after(text, "CPU:") % cpu_limit), stats);
    } else if (id == buffer_id && dat_.version == 6) {
      const std::uint64_t offset = in.number(8);
      later_tables_.emplace(in.string(), offset);
    } else if (id == buffer_id || id == text_buffer_id) {
      read_buffer(id, in);
    } else if (id == clock_id) {
      has_clock_option_ = true;
      read_clock(text);
    } else if (id == uname_id) {
      dat_.uname = text;
    } else if (id == cpu_count_id) {
      dat_.cpu_count = checked_cpu_count(in.number(4));
    } else if (id == tsc_id) {
      dat_.clock.multiplier = static_cast<std::uint32_t>(in.number(4));
      dat_.clock.shift = static_cast<std::uint32_t>(std::min<std::uint64_t>(in.number(4), 32));
    } else if (dat_.version == 7 && id >= headers_id && id <= task_names_id) {
      if (const std::uint64_t offset = in.number(8); !sections_read_.contains(offset))
        read_section(offset, id);
    }
  }

  /// `local [global] counter`
  void read_clock(std::string_view choices) {
    take_until(choices, '[');
    if (dat_.clock.name.empty()) dat_.clock.name = take_until(choices, ']');
  }

  void read_buffer(std::uint64_t id, Cursor& option) {
    const std::uint64_t offset = option.number(8);
    const std::string name = option.string();
    if (const std::string clock = option.string(); dat_.cpus.empty() && !clock.empty())
      dat_.clock.name = clock;
    Cursor section = at(offset);
    const SectionHeader header = read_section_header(section);
    if (!buffers_read_.insert(offset).second) return;
    if (id == text_buffer_id) return read_text_buffer(header, section);
    dat_.instances.push_back(name);
    const std::uint32_t page_size = checked_page_size(option.number(4));
    for (std::uint32_t left = checked_cpu_count(option.number(4)); left > 0; --left)
      add_cpu(option.number(4), page_size, header.compressed, option);
  }

  void read_text_buffer(const SectionHeader& header, Cursor& in) {
    constexpr std::string_view what = "the text of a latency tracer";
    if (dat_.text) return;
    dat_.text = header.compressed ? "" : in.bytes(std::min(header.size, in.left()), what);
    for (std::uint64_t chunks = header.compressed ? in.number(4) : 0; chunks > 0; --chunks) {
      const auto chunk = in.unpack(dat_.compression, Cursor::part_size_limit - dat_.text->size(), what);
      if (!chunk) damaged("its text does not unpack");
      *dat_.text += *chunk;
    }
  }

  const StoredText& file_;
  DatFile dat_;
  bool has_clock_option_ = false;
  std::map<std::string, std::uint64_t> later_tables_;
  std::uint64_t next_options_ = 0;
  std::uint64_t section_bytes_ = 0;
  std::set<std::uint64_t> sections_read_;
  std::set<std::uint64_t> buffers_read_;
};

}  // namespace

DatFile read_dat_file(const StoredText& file) { return Parser(file).read(); }

}  // namespace zonetrace::trace::trace_dat
