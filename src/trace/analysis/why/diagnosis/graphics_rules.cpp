// The way from a draw call to the screen.
#include <fmt/core.h>

#include "trace/analysis/why/diagnosis/rule.hpp"

namespace zonetrace::trace::rules {
namespace {

// Skia's (GrGLProgramBuilder.cpp, GrVkPipeline.cpp), older HWUI's, Unity's, and the calls that a program may
// wrap in a zone.
const Patterns shader_markers = {
    "shader_compile",           "driver_compile_shader",   "driver_link_program",
    "*CreateGraphicsPipeline*", "*CreateComputePipeline*", "Shader.CreateGPUProgram*",
    "glCompileShader*",         "glLinkProgram*",          "linkProgram"};
const Patterns fence_markers = {"waiting for GPU completion*",
                                "Waiting for GPU*",
                                "glFinish*",
                                "glReadPixels*",
                                "*ClientWaitSync*",
                                "vkWaitForFences*",
                                "vk*WaitIdle*"};
// Queueing a buffer waits for the GPU to finish the one before (BufferQueueProducer.cpp, "Throttling EGL
// Production").
const Patterns submit_markers = {"queueBuffer*", "eglSwapBuffers*", "*QueuePresentKHR*", "QueueSubmit*",
                                 "flush commands"};
const Patterns gpu_names = {"*kgsl*", "*adreno*", "*mali*", "kbase*",        "*pvr*",
                            "*sgpu*", "amdgpu*",  "i915*",  "GPU completion"};
const Patterns buffer_markers = {"dequeueBuffer*", "waitForBufferRelease*", "waiting for HWC release*",
                                 "*AcquireNextImage*"};

bool waits_for_gpu(const Clue& clue) {
  if (!clue.may_be_asleep()) return false;
  if (clue.is_inside(fence_markers) || clue.was_woken_by(gpu_names) || clue.other_is(gpu_names) ||
      clue.is_blocked_in(gpu_names) || clue.is_blocked_in({"*fence*wait*"}))
    return true;
  // Up to Android 11 queueing is a binder call, which is short unless SurfaceFlinger waits in it for that
  // fence.
  const bool may_be_fence = clue.reason.link == Link::binder
                                ? clue.is_long && clue.is_inside({"queueBuffer*"})
                                : clue.reason.link == Link::waker && clue.reason.timer != Timer::yes &&
                                      (clue.was_woken_by_interrupt() || clue.other_is({"kworker/*"}));
  return may_be_fence && clue.is_inside(submit_markers);
}

}  // namespace

const Rule shader_compile{
    Diagnosis::shader_compile,
    [](const Clue& clue) {
      return (clue.may_be_running() || clue.may_be_asleep()) && clue.is_inside(shader_markers);
    },
    [](const Evidence& e) {
      return fmt::format("spent {} compiling shaders{}", e.time, e.place(shader_markers));
    },
    "Compile the shaders before they are needed, by drawing with them once while loading, or ship a pipeline "
    "cache."};

const Rule gpu{Diagnosis::gpu, waits_for_gpu,
               [](const Evidence& e) { return fmt::format("waited {} for the GPU{}", e.time, e.place()); },
               "Give the GPU less to do: a lower resolution, less overdraw, or cheaper shaders and effects."};

const Rule buffer_wait{
    Diagnosis::buffer_wait,
    [](const Clue& clue) { return clue.may_be_asleep() && clue.is_inside(buffer_markers); },
    [](const Evidence& e) { return fmt::format("waited {} for a free buffer{}", e.time, e.place()); },
    "Pace the frames to the display, and check whether the GPU or the compositor is behind, since they hold "
    "the "
    "buffers."};

const Rule compositor{
    Diagnosis::compositor,
    [](const Clue& clue) {
      return clue.reason.is_asleep() && !clue.reason.unsure && !clue.other_is_in_process &&
             clue.other_is({"surfaceflinger"});
    },
    [](const Evidence& e) { return fmt::format("waited {} for SurfaceFlinger{}", e.time, e.place()); },
    "The delay is the compositor's and not the app's: see what held SurfaceFlinger up, and give it fewer "
    "layers and "
    "blurs."};

const Rule previous_frame{Diagnosis::previous_frame, nullptr, nullptr,
                          "Fix the slow frame before this one, which it only queued behind."};

}  // namespace zonetrace::trace::rules
