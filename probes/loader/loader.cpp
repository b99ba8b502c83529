#include "probes/loader/loader.h"

#include "probes/loader/elf_loader.h"
#include "probes/loader/pe_loader.h"

namespace ortvet {

std::unique_ptr<Loader> Loader::of_this_system(const Host& host, LoadingProcess process) {
  if (kWindows) return std::make_unique<PeLoader>(host, std::move(process));
  if (host.files->is_linux()) return std::make_unique<ElfLoader>(host, std::move(process));
  return std::make_unique<Loader>(host);
}

Linkage Loader::resolve(const std::string& path, const OnDemandImports& /*on_demand*/) {
  Linkage linkage{path};
  if (files_->is_absent(path)) linkage.problem = "it does not exist";
  return linkage;
}

std::optional<std::string> Loader::find(const std::string& /*name*/) { return std::nullopt; }

Strings Loader::folders() const { return {}; }

std::optional<LibraryFile> Loader::describe(const std::string& path) {
  return files_->is_file(path) ? std::optional(LibraryFile{base_name(path), true}) : std::nullopt;
}

}  // namespace ortvet
