#include "platform/process.h"

#include "platform/child.h"
#include "platform/file_system.h"
#include "platform/scratch.h"

namespace ortvet {

Strings child_variables(Variables variables) {
  variables["ORT_DISABLE_TELEMETRY"] = "1";
  Strings entries;
  for (const auto& [name, value] : variables) {
    if (!name.starts_with("ORTVET_")) entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

void keep_output(std::string& kept, std::string_view more) {
  constexpr std::size_t kKeptOutput = 4 * kMiB;
  if (kept.size() > kKeptOutput) kept.erase(0, kKeptOutput / 2);
  kept += more;
}

Outcome::End end_of_killed_child(bool is_over_memory_limit, std::size_t output_size) {
  if (is_over_memory_limit) return Outcome::End::over_memory_limit;
  return output_size > kOutputCap ? Outcome::End::flooded : Outcome::End::timed_out;
}

std::string Outcome::describe() const {
  switch (end) {
    case End::exited:
      return fmt::format("exited with status {}", code);
    case End::signalled:
      return fmt::format("was killed by {} ({})", signal_name(), signal_meaning());
    case End::timed_out:
      return "did not finish in time";
    case End::over_memory_limit:
      return "used more memory than it was allowed";
    case End::flooded:
      break;
  }
  return fmt::format("printed more than {} MiB", kOutputCap / kMiB);
}

Result<Outcome> run_process(const Command& command) {
  if (command.image.empty()) return run_child(command);
  // Only Linux runs a program from memory, from 3.17 on, and the feature can be disabled.
  if (auto outcome = kLinux ? run_child(command) : Error{}) return outcome;
  const auto folder = ScratchFolder::make(command.variables, std::nullopt);
  ORTVET_TRY(folder);
  const auto program = folder->add_program(command.arguments.front(), command.image);
  ORTVET_TRY(program);
  Command from_disk = command;
  from_disk.arguments.front() = *program;
  from_disk.image = {};
  return run_child(from_disk);
}

}  // namespace ortvet
