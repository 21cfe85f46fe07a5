#include <cerrno>

#include "runtime/counters/perf/source.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::counters::perf {
namespace {

constexpr const char* unharden = "adb shell setprop security.perf_harden 0";

/// A static program cannot read Android's properties, but every process may see its linker.
bool is_android(const Machine& machine) {
  const Descriptor linker(machine.kernel, machine.kernel.open("/system/bin/linker64", false));
  const Descriptor linker32(machine.kernel, machine.kernel.open("/system/bin/linker", false));
  return linker.error() != ENOENT || linker32.error() != ENOENT;
}

std::optional<std::int64_t> paranoia(const Machine& machine) {
  return cpu::parse_integer(cpu::trim(machine.files.read("proc/sys/kernel/perf_event_paranoid").bytes), -1,
                            99);
}

Lack explain_denial(const Machine& machine, const Options& options) {
  const std::optional<std::int64_t> level = paranoia(machine);
  const bool android = is_android(machine);
  if (level > 2) {
    return {"kernel.perf_event_paranoid is " + std::to_string(*level) + ", which allows no counting",
            android ? unharden : "sudo sysctl kernel.perf_event_paranoid=2"};
  }
  if (options.scope == Scope::process && options.pid != 0) {
    return {"process " + std::to_string(options.pid) + " is another user's, or may not be inspected",
            android ? "run zonetrace-probe under run-as PACKAGE; the app must be debuggable"
                    : "run as that user, or as root"};
  }
  if (android) {
    const std::string outside = "count it from outside, with zonetrace-probe stat --pid under run-as";
    return {"Android does not let this process use perf; from Android 11, no app may",
            level ? outside : outside + "; on older phones, " + unharden};
  }
  return {"a sandbox or security policy forbids perf_event_open",
          "in a container, add --cap-add PERFMON, or allow the call in its seccomp profile"};
}

}  // namespace

Lack explain_refusal(int error, const Pmu* pmu, const Machine& machine, const Options& options) {
  switch (error) {
    case EACCES:
    case EPERM:
      return explain_denial(machine, options);
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
    case EINVAL:
      if (pmu == nullptr) return {"this kernel has no such event"};
      if (!pmu->name.empty()) return {"the PMU " + pmu->name + " has no such event"};
      return {"the kernel shows no PMU, as in most virtual machines",
              "turn on the machine's virtual PMU, or run on real hardware"};
    case EBUSY:
      return {"another program has the PMU to itself", "stop the other profiler"};
    case EMFILE:
    case ENFILE:
      return {"too many files are open: each counter takes one for each thread and PMU",
              "raise ulimit -n, or ask for fewer counters"};
    case ESRCH:
      return {"the process has ended"};
    case ENOSYS:
      return {"this kernel or emulator has no perf_event_open"};
    default:
      return {"perf_event_open failed: " + error_text(error)};
  }
}

Lack explain_user_only(const Machine& machine, const Options& options) {
  const std::string reason = "it happens in the kernel, whose work ";
  if (options.user_only) return {reason + "was asked to be left out"};
  return {reason + "may not be counted",
          is_android(machine) ? "run as root" : "sudo sysctl kernel.perf_event_paranoid=1"};
}

}  // namespace zonetrace::counters::perf
