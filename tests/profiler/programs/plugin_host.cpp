// Loads two plugins that cannot see each other's symbols, and checks that they share one profiler.
// It has no copy of the library itself.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace {

#ifdef _WIN32
void* load(const char* file) { return LoadLibraryA(file); }
void* find(void* module, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(module), name));
}
void unload(void* module) { FreeLibrary(static_cast<HMODULE>(module)); }
#else
void* load(const char* file) { return dlopen(file, RTLD_NOW | RTLD_LOCAL); }
void* find(void* module, const char* name) { return dlsym(module, name); }
void unload(void* module) { dlclose(module); }
#endif

void* audio = nullptr;
void* video = nullptr;

template <class... Arguments>
void call(void* module, const char* name, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(find(module, name))(arguments...);
}

void run_zone(void* module, void (*inside)() = nullptr) { call(module, "run_zone", inside); }

void expect_report(void* module, const std::string& expected, const char* why) {
  char text[256];
  call(module, "report", &text[0], sizeof text);
  if (text == expected) return;
  std::printf("%s: expected\n%sbut got\n%s", why, expected.c_str(), text);
  std::exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  audio = load(argv[1]);
  video = load(argv[2]);
  if (audio == nullptr || video == nullptr) return 2;

  run_zone(video, [] { run_zone(audio); });
  expect_report(audio, "video 1\nvideo;audio 1\n", "zones nest across libraries");

  std::thread([] { run_zone(video, [] { run_zone(audio); }); }).join();
  expect_report(video, "video 2\nvideo;audio 2\n", "an ended thread is kept");

  run_zone(video, [] {
    call(
        video, "run_on_stack", +[] { run_zone(audio); });
  });
  expect_report(video, "video 3\nvideo;audio 2\naudio 1\n", "one library's stack holds the other's zones");

  unload(video);
  unload(audio);
  video = load(argv[2]);
  std::thread([] { run_zone(video); }).join();
  expect_report(video, "video 4\nvideo;audio 2\naudio 1\n", "the profile outlasts unloading");

  audio = load(argv[1]);
  call(audio, "switch_off");
  run_zone(video);
  expect_report(video, "video 4\nvideo;audio 2\naudio 1\n", "the switch holds in every library");
}
