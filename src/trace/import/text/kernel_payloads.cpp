#include <string>

#include "trace/import/text/fields.hpp"
#include "trace/import/text/payload_decoder.hpp"
#include "trace/model/words.hpp"

// Which events have a decoder, and the decoders of the less frequent ones.
namespace zonetrace::trace {
namespace {

template <class Integer>
std::optional<Integer> number_field(std::string_view payload, std::string_view key, int base = 10) {
  std::string_view value = find_field(payload, key).value_or("");
  return to_integer<Integer>(take_word(value), base);
}

/// Adreno's driver prints `gpu_freq=680000Khz`.
std::optional<std::int64_t> adreno_khz(std::string_view payload) {
  std::string_view value = find_field(payload, "gpu_freq").value_or("");
  const auto khz = take_integer<std::int64_t>(value);
  return value.empty() || starts_with_any_case(value, "khz") ? khz : std::nullopt;
}

/// `msleep+0x18/0x24 [module]` is `msleep`. A bare address names nothing.
std::string_view function_name(std::string_view symbol) {
  symbol = take_word(symbol);
  return symbol.starts_with("0x") ? std::string_view() : take_until(symbol, '+');
}

/// The text between two keys, for names, which may themselves look like fields.
std::optional<std::string_view> name_between(std::string_view payload, std::string_view key,
                                             std::string_view next) {
  const std::size_t start = payload.find(key);
  if (start == npos) return std::nullopt;
  payload.remove_prefix(start + key.size());
  return payload.substr(0, payload.rfind(next));
}

/// The kernel prints the flags in hex and Perfetto's converter in decimal, both bare. A thread must share its
/// creator's memory and signal handlers, and has no exit signal, which the wrong base does not give by
/// chance.
event::NewTask::Kind kind_of_clone(std::string_view text) {
  using Kind = event::NewTask::Kind;
  constexpr std::uint64_t thread = 0x10000;
  constexpr std::uint64_t shared = 0x900;
  constexpr std::uint64_t exit_signal = 0xff;
  const auto hex = to_integer<std::uint64_t>(text, 16);
  if (!hex) return Kind::either;
  const std::uint64_t decimal = to_integer<std::uint64_t>(text).value_or(0);
  const bool is_thread = *hex == thread || (*hex & (thread | shared)) == (thread | shared) ||
                         (decimal & (thread | shared | exit_signal)) == (thread | shared);
  return is_thread ? Kind::thread : Kind::process;
}

}  // namespace

Decoding decoding_of(std::string_view event_name) {
  static constexpr std::pair<std::string_view, Decoding> known[] = {
      {"sched_switch", Decoding::sched_switch},
      {"sched_waking", Decoding::waking},
      {"sched_wakeup", Decoding::wakeup},
      {"sched_wakeup_new", Decoding::wakeup},
      {"sched_blocked_reason", Decoding::blocked_reason},
      {"task_newtask", Decoding::new_task},
      {"sched_process_fork", Decoding::fork},
      {"task_rename", Decoding::rename},
      {"sched_process_exit", Decoding::exit},
      {"sched_process_free", Decoding::freed},
      {"tracing_mark_write", Decoding::marker},
      {"0", Decoding::driver_marker},
      {"print", Decoding::print},
      {"bprint", Decoding::printk},
      {"bputs", Decoding::printk},
      {"cpu_frequency", Decoding::cpu_frequency},
      {"cpu_idle", Decoding::cpu_idle},
      {"cpu_frequency_limits", Decoding::frequency_limits},
      {"clock_set_rate", Decoding::clock_rate},
      {"gpu_frequency", Decoding::gpu_frequency},
      {"irq_handler_entry", Decoding::irq_entry},
      {"irq_handler_exit", Decoding::irq_exit},
      {"softirq_entry", Decoding::softirq_entry},
      {"softirq_exit", Decoding::softirq_exit},
      {"workqueue_execute_start", Decoding::work_start},
      {"workqueue_execute_end", Decoding::work_end},
      {"binder_transaction", Decoding::binder_send},
      {"binder_transaction_received", Decoding::binder_receive},
      {"funcgraph_entry", Decoding::function_entry},
      {"funcgraph_exit", Decoding::function_exit},
  };
  for (const auto& [name, decoding] : known) {
    if (name == event_name) return decoding;
  }
  // A kernel that hides its symbols prints the marker function's address.
  return event_name.starts_with("0x") ? Decoding::marker : Decoding::opaque;
}

std::string_view graphed_function(std::string_view payload) {
  if (!skip_prefix(payload, "--> ") && !skip_prefix(payload, "<-- "))
    payload = find_field(payload, "func").value_or("");
  return take_word(payload);
}

PayloadDecoder::Decoded PayloadDecoder::function_call(Decoding decoding, std::string_view payload) {
  const std::string_view function = graphed_function(payload);
  if (function.empty()) return std::monostate();
  if (decoding == Decoding::function_exit) return event::End{};
  return event::Begin{no_id, intern(function)};
}

PayloadDecoder::Decoded PayloadDecoder::blocked_reason(std::string_view payload) {
  const auto tid = number_field<std::int32_t>(payload, "pid");
  auto io_wait = number_field<int>(payload, "iowait");
  if (!io_wait) io_wait = number_field<int>(payload, "io_wait");
  if (!tid || !io_wait) return std::nullopt;
  const std::string_view function = function_name(find_field(payload, "caller").value_or(""));
  return event::BlockedReason{*tid, function.empty() ? none : strings_.intern(function), *io_wait != 0};
}

PayloadDecoder::Decoded PayloadDecoder::task_event(Decoding decoding, std::string_view payload,
                                                   std::int32_t own_tid) {
  using Kind = event::NewTask::Kind;
  const auto task = [this](std::optional<std::int32_t> tid, std::optional<std::string_view> name) {
    return tid && *tid >= 0 && name ? Task{*tid, strings_.intern(*name)} : Task{no_id, none};
  };
  const auto if_valid = [](const auto& detail) {
    return detail.task.tid == no_id ? Decoded() : Decoded(detail);
  };

  if (decoding == Decoding::new_task) {
    const Kind kind = kind_of_clone(find_field(payload, "clone_flags").value_or(""));
    const auto name = name_between(payload, " comm=", " clone_flags=");
    return if_valid(event::NewTask{task(number_field<std::int32_t>(payload, "pid"), name), kind});
  }
  if (decoding == Decoding::fork) {
    // Linux 2.6 wrote `parent NAME:PID  child NAME:PID`.
    if (auto child = name_between(payload, "  child ", "\n")) {
      const auto tid = to_integer<std::int32_t>(take_after_last(*child, ":").value_or(""));
      return if_valid(event::NewTask{task(tid, child), Kind::either});
    }
    const auto name = name_between(payload, " child_comm=", " child_pid=");
    return if_valid(
        event::NewTask{task(number_field<std::int32_t>(payload, "child_pid"), name), Kind::either});
  }
  if (decoding == Decoding::rename) {
    // Some kernels leave the pid out: a thread nearly always renames itself.
    const auto tid = payload.starts_with("pid=") ? number_field<std::int32_t>(payload, "pid") : own_tid;
    return if_valid(event::Rename{task(tid, name_between(payload, " newcomm=", " oom_score_adj="))});
  }
  skip_prefix(payload, "task ");
  const Task named = side_of(read_named_task(payload)).task;
  return decoding == Decoding::exit ? if_valid(event::Exit{named}) : if_valid(event::Free{named});
}

PayloadDecoder::Decoded PayloadDecoder::kernel_work(Decoding decoding, std::string_view payload) {
  using Kind = event::KernelWork::Kind;
  const auto begin = [this](Kind kind, std::optional<std::string_view> name) {
    return name ? Decoded(event::KernelWork{kind, true, intern(*name)}) : Decoded();
  };
  switch (decoding) {
    case Decoding::irq_entry: {
      auto name = name_between(payload, " name=", "\n");
      return begin(Kind::irq, name ? name : find_field(payload, "handler"));
    }
    case Decoding::softirq_entry: {
      auto action = find_field(payload, "action");
      return begin(Kind::softirq, action ? action : find_field(payload, "vec"));
    }
    case Decoding::work_start: {
      auto function = name_between(payload, ": function ", "\n");
      if (!function) function = find_field(payload, "function");
      return begin(Kind::workqueue, function ? std::optional(take_word(*function)) : std::nullopt);
    }
    case Decoding::irq_exit:
      return event::KernelWork{Kind::irq, false, none};
    case Decoding::softirq_exit:
      return event::KernelWork{Kind::softirq, false, none};
    default:
      return event::KernelWork{Kind::workqueue, false, none};
  }
}

PayloadDecoder::Decoded PayloadDecoder::clock_counter(Decoding decoding, std::string_view payload) {
  auto value = number_field<std::int64_t>(payload, "state");
  if (!value && decoding == Decoding::gpu_frequency) value = adreno_khz(payload);
  if (!value) return std::nullopt;
  std::string name = "gpufreq";
  if (decoding == Decoding::clock_rate) {
    skip_prefix(payload, "name=");
    name = std::string(payload.substr(0, payload.rfind(" state="))) + " Frequency";
  } else if (const int gpu = number_field<int>(payload, "gpu_id").value_or(0); gpu != 0) {
    name += " " + std::to_string(gpu);
  }
  return event::Counter{no_id, none, strings_.intern(name), false, *value};
}

PayloadDecoder::Decoded PayloadDecoder::cpu_counter(Decoding decoding, std::string_view payload) const {
  const bool limits = decoding == Decoding::frequency_limits;
  const auto value = number_field<std::int64_t>(payload, limits ? "max" : "state");
  const auto cpu = number_field<std::uint32_t>(payload, "cpu_id");
  if (!value || !cpu || *cpu >= cpu_limit) return std::nullopt;
  if (limits) return event::Counter{no_id, *cpu, strings_.intern("cpu_max_frequency_limit"), false, *value};
  constexpr std::int64_t leaving_idle = 4294967295;
  const bool idle = decoding == Decoding::cpu_idle;
  return event::Counter{no_id, *cpu, idle ? cpuidle_ : cpufreq_, false,
                        idle && value == leaving_idle ? -1 : *value};
}

PayloadDecoder::Decoded PayloadDecoder::decode_seldom(Decoding decoding, std::string_view payload,
                                                      std::int32_t own_tid) {
  switch (decoding) {
    case Decoding::blocked_reason:
      return blocked_reason(payload);
    case Decoding::new_task:
    case Decoding::fork:
    case Decoding::rename:
    case Decoding::exit:
    case Decoding::freed:
      return task_event(decoding, payload, own_tid);
    case Decoding::cpu_frequency:
    case Decoding::frequency_limits:
    case Decoding::cpu_idle:
      return cpu_counter(decoding, payload);
    case Decoding::clock_rate:
    case Decoding::gpu_frequency:
      return clock_counter(decoding, payload);
    case Decoding::function_entry:
    case Decoding::function_exit:
      return function_call(decoding, payload);
    default:
      return kernel_work(decoding, payload);
  }
}

}  // namespace zonetrace::trace
