#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

// The numbers in Perfetto's messages, for the reader, the writer and `record`: a namespace for each message's
// fields or each enum's values. Each heading names their .proto file, from protos/perfetto/trace/.
// clang-format off
namespace zonetrace::trace::perfetto::field {

// trace.proto, trace_packet.proto
namespace trace { enum : std::uint32_t { packet = 1 }; }
namespace packet { enum : std::uint32_t { ftrace_events = 1, process_tree = 2,
  clock_snapshot = 6, timestamp = 8, sequence_id = 10, track_event = 11, interned_data = 12,
  sequence_flags = 13, ftrace_stats = 34, trace_stats = 35, sync_marker = 36, heap_profile = 37,
  android_log = 39,
  sys_stats = 7, process_stats = 9, battery = 38, power_rails = 40, packages_list = 47,
  incremental_state_cleared = 41,
  previous_packet_dropped = 42, process_descriptor = 43, thread_descriptor = 44, system_info = 45,
  zlib_packets = 50, streaming_profile = 54, timestamp_clock_id = 58, defaults = 59, track_descriptor = 60,
  module_symbols = 61, perf_sample = 66, cpu_info = 67, service_event = 69,
  frame_timeline_event = 76, first_on_sequence = 87, machine_id = 98,
  attributes = 126, zstd_packets = 133, stack_sample = 135 };
/// The configuration, sync markers, extensions' descriptors, the UI's state, the uuid and the like.
inline constexpr std::uint32_t bookkeeping[] = {33, sync_marker, 72, 78, 89, 90, 124};
/// What a diagnostic calls the packets that no table holds.
inline constexpr std::pair<std::uint32_t, std::string_view> skipped_kinds[] = {
  {4, "inode_file_map"}, {5, "chrome_events"}, {sys_stats, "sys_stats"}, {process_stats, "process_stats"},
  {track_event, "track_event"}, {battery, "battery"},
  {power_rails, "power_rails"}, {46, "trigger"}, {packages_list, "packages_list"}, {49, "perfetto_metatrace"},
  {51, "chrome_metadata"}, {56, "heap_graph"},
  {57, "graphics_frame_event"}, {62, "vulkan_memory_event"}, {63, "gpu_log"}, {64, "deobfuscation_mapping"},
  {65, "vulkan_api_event"}, {68, "smaps_packet"}, {70, "initial_display_state"},
  {73, "memory_tracker_snapshot"}, {77, "android_energy_estimation_breakdown"}, {82, "translation_table"},
  {83, "android_game_intervention_list"}, {84, "statsd_atom"}, {86, "android_system_property"},
  {91, "entity_state_residency"}, {95, "etw_events"}, {machine_id, "another machine's"},
  {115, "kernel_wakelock_data"}, {117, "generic_kernel_task_state_event"},
  {118, "generic_kernel_cpu_freq_event"}, {119, "cpu_per_uid_data"}, {128, "gpu_info"},
  {130, "interrupt_info"}, {132, "journald_event"}}; }
namespace sequence_flag { enum : std::uint32_t { state_cleared = 1, needs_state = 2 }; }

// ../common/trace_attributes.proto
namespace attributes { enum : std::uint32_t { attribute = 1 }; }
namespace attribute { enum : std::uint32_t { key = 1, text = 3 };
  /// The attribute with this key holds `# zonetrace` lines.
  inline constexpr const char* annotations_key = "zonetrace"; }

// ftrace/ftrace_event_bundle.proto
namespace bundle { enum : std::uint32_t { cpu = 1, event = 2, lost_events = 3, compact_sched = 4,
  ftrace_clock = 5, ftrace_timestamp = 6, boot_timestamp = 7, error = 8, generic_descriptor = 11 }; }
namespace ftrace_clock { enum : std::uint32_t { boot = 0, monotonic_raw = 4 }; }
namespace bundle_error { enum : std::uint32_t { status = 2 }; }
/// Packed arrays. Times are each a step from the one before, and a comm is an index in `intern_table`.
namespace compact { enum : std::uint32_t { switch_timestamp = 1, switch_prev_state = 2, switch_next_pid = 3,
  switch_next_prio = 4, intern_table = 5, switch_next_comm = 6, waking_timestamp = 7, waking_pid = 8,
  waking_target_cpu = 9, waking_prio = 10, waking_comm = 11, waking_common_flags = 12 }; }

// ftrace/: ftrace_event.proto, generic.proto
/// The declarations in trace/kernel have every kind of event, and their own fields.
namespace ftrace_event { enum : std::uint32_t { timestamp = 1, pid = 2, common_flags = 5, generic = 327 }; }
/// Also sched_waking and sched_wakeup_new. `own_flags` is zonetrace's own: the event's common_flags.
namespace sched_wakeup { enum : std::uint32_t { own_flags = 1000 }; }
namespace generic { enum : std::uint32_t { event_name = 1, field = 2 }; }
namespace generic_field { enum : std::uint32_t { name = 1, text = 3, signed_value = 4, unsigned_value = 5 }; }
namespace generic_descriptor { enum : std::uint32_t { field_id = 1, descriptor = 2 }; }

// ../common/descriptor.proto
/// Protobuf's own DescriptorProto and, for the last two and `name`, FieldDescriptorProto.
namespace descriptor { enum : std::uint32_t { name = 1, field = 2, field_number = 3, field_type = 5 }; }

// ps/process_tree.proto
namespace process_tree { enum : std::uint32_t { process = 1, thread = 2 }; }
namespace listed_process { enum : std::uint32_t { pid = 1, cmdline = 3, uid = 5 }; }
namespace listed_thread { enum : std::uint32_t { tid = 1, name = 2, tgid = 3 }; }

// ps/process_stats.proto, sys_stats/sys_stats.proto; polled_counters.hpp has the counters' own numbers
/// The first field is a pid, a CPU or a key.
namespace polled_entry { enum : std::uint32_t { id = 1, value = 2 }; }
namespace sys_stats { enum : std::uint32_t { collection_end = 9 };
  /// What a diagnostic calls the parts that no table holds.
  inline constexpr std::pair<std::uint32_t, std::string_view> skipped_kinds[] = {{1, "meminfo"}, {2, "vmstat"},
    {6, "num_irq"}, {8, "num_softirq"}, {12, "buddy_info"}, {13, "disk_stat"}, {14, "psi"},
    {16, "cpuidle_state"}, {18, "slab_info"}}; }

// power/: battery_counters.proto, power_rails.proto
namespace battery { enum : std::uint32_t { percent = 2, name = 5 }; }
namespace power_rails { enum : std::uint32_t { descriptor = 1, energy = 2, session_uuid = 3 }; }
namespace rail { enum : std::uint32_t { index = 1, name = 2, subsystem = 3 }; }
namespace rail_energy { enum : std::uint32_t { index = 1, timestamp_ms = 2, microwatt_seconds = 3 }; }

// android/packages_list.proto
namespace packages_list { enum : std::uint32_t { package = 1 }; }
namespace package { enum : std::uint32_t { name = 1, uid = 2, debuggable = 3, version = 5 }; }

// ftrace/ftrace_stats.proto
namespace ftrace_stats { enum : std::uint32_t { phase = 1, cpu_stats = 2, atrace_errors = 5 }; }
namespace stats_phase { enum : std::uint32_t { start = 1 }; }
namespace cpu_stats { enum : std::uint32_t { cpu = 1, overrun = 3, commit_overrun = 4, dropped_events = 8 }; }

// ../common/trace_stats.proto
namespace trace_stats { enum : std::uint32_t { buffer_stats = 1 }; }
namespace buffer_stats { enum : std::uint32_t { chunks_overwritten = 3, chunks_discarded = 18 }; }

// ../common/system_info.proto
namespace system_info { enum : std::uint32_t { utsname = 1, build_fingerprint = 2, service_version = 4,
  sdk_version = 5, num_cpus = 8, soc_model = 9 }; }
namespace utsname { enum : std::uint32_t { sysname = 1, release = 3, machine = 4 }; }

// perfetto/tracing_service_event.proto
namespace service_event { enum : std::uint32_t { tracing_started = 2 }; }

// system_info/cpu_info.proto
namespace cpu_info { enum : std::uint32_t { cpu = 1 }; }
namespace cpu_facts { enum : std::uint32_t { frequencies = 2, capacity = 3,
  arm_identifier = 4 }; }
namespace arm_identifier { enum : std::uint32_t { implementer = 1, variant = 3, part = 4,
  revision = 5 }; }

// clock_snapshot.proto, ../common/builtin_clock.proto
namespace clock_snapshot { enum : std::uint32_t { clock = 1, primary_trace_clock = 2 }; }
namespace clock { enum : std::uint32_t { id = 1, timestamp = 2, is_incremental = 3, unit_multiplier = 4 }; }
/// The clocks in the last range belong to one sequence.
namespace clock_id { enum : std::uint32_t { realtime = 1, monotonic = 3, monotonic_coarse = 4, monotonic_raw = 5,
  boot = 6, first_of_sequence = 64, last_of_sequence = 127 }; }

// trace_packet_defaults.proto, interned_data/interned_data.proto
namespace defaults { enum : std::uint32_t { track_event = 11, perf_sample = 12, timestamp_clock_id = 58,
  stack_sample = 100 }; }
namespace interned_data { enum : std::uint32_t { event_categories = 1, event_names = 2, annotation_names = 3,
  source_locations = 4, function_names = 5, frames = 6, callstacks = 7, build_ids = 16, mapping_paths = 17,
  mappings = 19, log_bodies = 20, kernel_symbols = 26, annotation_strings = 29, sample_tasks = 48,
  execution_contexts = 49, sample_counters = 50 }; }
/// Every interned message starts with its `iid`.
namespace interned { enum : std::uint32_t { iid = 1, text = 2 }; }

// track_event/: track_descriptor.proto, and the process's, thread's and counter's
namespace track_descriptor { enum : std::uint32_t { uuid = 1, name = 2, process = 3, thread = 4,
  parent_uuid = 5, counter = 8, static_name = 10, atrace_name = 13, description = 14 }; }
namespace process_descriptor { enum : std::uint32_t { pid = 1, cmdline = 2, name = 6 }; }
namespace thread_descriptor { enum : std::uint32_t { pid = 1, tid = 2, name = 5,
  reference_timestamp_us = 6 }; }
namespace counter_descriptor { enum : std::uint32_t { builtin_type = 1, unit = 3, unit_multiplier = 4,
  is_incremental = 5, unit_name = 6 };
  /// By the values of `unit`.
  inline constexpr std::string_view units[] = {"", "ns", "count", "bytes"}; }
namespace builtin_counter { enum : std::uint32_t { thread_time = 1, thread_instruction_count = 2 }; }

// track_event/: track_event.proto, log_message.proto, source_location.proto
/// A sequence's defaults have the same numbers.
namespace track_event { enum : std::uint32_t { timestamp_delta_us = 1, category_iids = 3, annotations = 4,
  legacy_event = 6, type = 9, name_iid = 10, track_uuid = 11, extra_counter_values = 12,
  timestamp_absolute_us = 16, thread_time_absolute_us = 17, log_message = 21, source_location = 33, source_location_iid = 34,
  categories = 22, name = 23, counter_value = 30, extra_counter_tracks = 31,
  old_flow_ids = 36, old_terminating_flow_ids = 42, double_counter_value = 44,
  extra_double_counter_tracks = 45, extra_double_counter_values = 46, flow_ids = 47,
  terminating_flow_ids = 48 }; }
namespace track_event_type { enum : std::uint32_t { begin = 1, end = 2, instant = 3, counter = 4 }; }
namespace log_message { enum : std::uint32_t { body_iid = 2 }; }
namespace source_location { enum : std::uint32_t { file = 2, function = 3, line = 4 }; }
namespace legacy_event { enum : std::uint32_t { name_iid = 1, phase = 2, duration_us = 3, unscoped_id = 6,
  id_scope = 7, bind_id = 8, local_id = 10, global_id = 11, bind_to_enclosing = 12, flow_direction = 13,
  instant_scope = 14, pid_override = 18, tid_override = 19 }; }
namespace instant_scope { enum : std::uint32_t { global = 1, process = 2 }; }
namespace flow_direction { enum : std::uint32_t { in = 1, out = 2 }; }

// track_event/debug_annotation.proto
namespace annotation { enum : std::uint32_t { name_iid = 1, boolean = 2, unsigned_value = 3, signed_value = 4,
  double_value = 5, text = 6, pointer = 7, nested_value = 8, json = 9, name = 10, dict_entries = 11,
  array_values = 12, text_iid = 17 }; }
namespace nested_value { enum : std::uint32_t { type = 1, dict_keys = 2, dict_values = 3, array_values = 4,
  signed_value = 5, double_value = 6, boolean = 7, text = 8 }; }
namespace nested_type { enum : std::uint32_t { leaf = 0, dict = 1 }; }

// profiling/profile_packet.proto, ../common/perf_events.proto
/// `own_pid_is_unknown` is zonetrace's own: Perfetto needs a pid, so the tid stands in for it.
namespace perf_sample { enum : std::uint32_t { cpu = 1, pid = 2, tid = 3, callstack_iid = 4,
  timebase_count = 6, kernel_records_lost = 17, skipped_reason = 18, producer_event = 19,
  own_pid_is_unknown = 1000 }; }
namespace skip_reason { enum : std::uint32_t { other_process = 4 }; }
namespace producer_event { enum : std::uint32_t { stop_reason = 1 }; }
namespace perf_defaults { enum : std::uint32_t { timebase = 1 }; }
namespace timebase { enum : std::uint32_t { period = 1, frequency = 2, tracepoint = 3, counter = 4, name = 10 }; }
namespace tracepoint { enum : std::uint32_t { name = 1 }; }
namespace streaming_profile { enum : std::uint32_t { callstack_iid = 1, timestamp_delta_us = 2 }; }
/// `own_only_changes` is zonetrace's own: its dumps leave out the stacks whose counts are as before.
namespace profile_packet { enum : std::uint32_t { string = 1, frame = 2, callstack = 3, mapping = 4,
  process_dump = 5, continued = 6, index = 7, own_only_changes = 1000 }; }
/// ProcessHeapSamples.
namespace heap_dump { enum : std::uint32_t { pid = 1, sample = 2, rejected_concurrent = 4, stats = 5,
  buffer_overran = 7, buffer_corrupted = 8, timestamp = 9, hit_guardrail = 10, heap_name = 11,
  client_error = 14 }; }
namespace heap_client_error { enum : std::uint32_t { timeout = 1 }; }
namespace heap_stats { enum : std::uint32_t { unwinding_errors = 1 }; }
/// There called self_allocated, self_freed, alloc_count, free_count, self_max and self_max_count.
namespace heap_sample { enum : std::uint32_t { callstack = 1, bytes = 2, freed_bytes = 3, count = 5,
  freed_count = 6, bytes_at_peak = 8, count_at_peak = 9 }; }

// profiling/stack_sample.proto, profiling/inline_callstack.proto
namespace stack_sample { enum : std::uint32_t { task = 1, task_iid = 2, execution_context = 3, execution_context_iid = 4, callstack = 5,
  callstack_iid = 6, counter = 9, counter_iid = 10, weight = 11 }; }
namespace stack_sample_defaults { enum : std::uint32_t { counter = 2 }; }
namespace sample_task { enum : std::uint32_t { pid = 2, tid = 3 }; }
namespace execution_context { enum : std::uint32_t { cpu = 2 }; }
namespace sample_counter { enum : std::uint32_t { name = 2, unit_multiplier = 5 }; }
namespace inline_callstack { enum : std::uint32_t { frame = 1 }; }
namespace inline_frame { enum : std::uint32_t { function_name = 1 }; }

// profiling/profile_common.proto
namespace callstack { enum : std::uint32_t { iid = 1, frame_ids = 2 }; }
namespace frame { enum : std::uint32_t { function_name = 2, mapping = 3, rel_pc = 4 }; }
/// `own_path` is zonetrace's own, because parts cannot spell every module's name, such as a URL.
namespace mapping { enum : std::uint32_t { build_id = 2, path_parts = 7, own_path = 1000 }; }
namespace module_symbols { enum : std::uint32_t { path = 1, build_id = 2, address_symbols = 3 }; }
namespace address_symbols { enum : std::uint32_t { address = 1, lines = 2 }; }
namespace symbol_line { enum : std::uint32_t { function_name = 1 }; }

// ../../third_party/android/frameworks/native/tracing/frameworks_native_trace_packet.proto
namespace frame_timeline { enum : std::uint32_t { expected_display = 1, actual_display = 2,
  expected_surface = 3, actual_surface = 4, frame_end = 5 }; }
/// A frame's end has only the cookie.
namespace timeline_frame { enum : std::uint32_t { cookie = 1, token = 2 }; }
/// Only in a surface's frame.
namespace surface { enum : std::uint32_t { display_token = 3, layer_name = 5, prediction_type = 10 }; }
/// What the frames of a display and of a surface both have, under different numbers.
struct FrameFields { std::uint32_t pid, present_type, on_time_finish, gpu_composition, jank_type; };
inline constexpr FrameFields display_frame{3, 4, 5, 6, 7};
inline constexpr FrameFields surface_frame{4, 6, 7, 8, 9};
namespace prediction { enum : std::uint32_t { expired = 2 }; }

// android/android_log.proto
namespace android_log { enum : std::uint32_t { event = 1 }; }
namespace log_event { enum : std::uint32_t { buffer = 1, pid = 2, tid = 3, timestamp = 5, tag = 6, priority = 7,
  message = 8, argument = 9 }; }
namespace log_argument { enum : std::uint32_t { name = 1, integer = 2, real = 3, text = 4 }; }

}  // namespace zonetrace::trace::perfetto::field
// clang-format on
