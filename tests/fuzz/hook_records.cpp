#include "hook_records.h"

#include <stdexcept>

#include "explain/explain_run.h"
#include "parsers.h"
#include "platform/memory_file_system.h"
#include "render/render.h"
#include "watch/observation.h"

namespace ortvet {

bool check_hook_records(std::string_view bytes) {
  static const Knowledge kKnowledge = *Knowledge::load();
  const auto files = std::make_shared<MemoryFileSystem>();
  files->add_file("/records/a.records", std::string(bytes));
  // Slot 0 is empty, and every other count is at its highest.
  files->add_file("/records/a.counters",
                  std::string(64, '\0').append(std::size_t{511} * 64, '\x7f').append(bytes));
  const Snapshot& machine = recorded_machines().front();
  const auto run = std::make_shared<ProgramRun>(link_to_facts(
      read_records({.files = files, .cwd = "/srv/work"}, kKnowledge, "/records"), machine.facts));
  run->exit_status = static_cast<int>(bytes.size() % 2);
  const Report report =
      diagnose_run(machine, {.providers = {"CUDAExecutionProvider"}, .run = run}, kKnowledge);
  if (!run->sessions && report.status <= Status::warning)
    throw std::logic_error("no session meets no requirement");
  for (const Format<Report>& format : formats<Report>()) static_cast<void>(format.render(report, {}));
  return run->sessions.has_value();
}

Strings hook_record_seeds() {
  Strings seeds{
      "process|pid=1|python=/a/python|directory=/a|variable=PYTHONPATH=/b||runtime|pid=1|path=/a/"
      "x.so|version=1.30.0||"
      "session|pid=1|runtime=/a/x.so|model=m|cwd=/"
      "|slot=1|requested=CUDAExecutionProvider|device=1|refusal=no|"
      "used=CPUExecutionProvider|placed_on=CPUExecutionProvider|nodes=3|source=a.py:1|package=piper.x||error|"
      "text=x||",
      "library|pid=2|path=/a/libcudart.so.12|base=4096||missing|name=libcudnn.so.9|needed_by=/a|tried=/a/tls/"
      "b||"
      "runtime|pid=2|path=/libonnxruntime.so|refused_api=40||session|pid=2|runtime=/libonnxruntime.so|slot=2|"
      "model_bytes=9|address=5000|threads=8|cores=1|policy=1|requested=CUDA|device=GPU.1||"};
  for (std::string& seed : seeds) std::ranges::replace(seed, '|', '\0');
  return seeds;
}

}  // namespace ortvet
