// A provider's libraries: missing, not on the library search path, or installed in another version.
#include "checks/providers/cuda_libraries.h"
#include "checks/providers/devices.h"

namespace ortvet {
namespace {

struct Shortfall {
  Strings absent;
  /// Libraries that are not on the search path, by directory.
  std::map<std::string, Strings> off_path;
  /// Other versions of some of the absent libraries.
  std::vector<const FoundLibrary*> others;
  /// Copies with the right name, which are for another CUDA or for other GPUs.
  std::vector<const FoundLibrary*> unfit;
  Strings of_driver;

  Strings all() const {
    Strings names = absent;
    for (const auto& [folder, more] : off_path) names.insert(names.end(), more.begin(), more.end());
    return names;
  }
};

Shortfall shortfall_of(const FailedProvider& failed) {
  Shortfall shortfall;
  for (const MissingLibrary& missing : failed.linkage.missing) {
    if (failed.context.knowledge.accelerators.is_driver(missing.name)) {
      shortfall.of_driver.push_back(missing.name);
    } else if (const FoundLibrary* copy = best_copy(failed, missing.name, cuda_built_for(failed))) {
      shortfall.off_path[parent_of(copy->path)].push_back(missing.name);
    } else {
      shortfall.absent.push_back(missing.name);
      for (const FoundLibrary& other : failed.linkage.nearby) {
        if (library_stem(other.name) == library_stem(missing.name))
          (other.name == missing.name ? shortfall.unfit : shortfall.others).push_back(&other);
      }
    }
  }
  return shortfall;
}

/// "CUDA 12 and cuDNN 9". A library of no known product keeps its own name.
Strings products_of(const AcceleratorsTable& table, const Strings& libraries) {
  Strings names;
  for (const std::string& library : libraries) {
    const Product* product = table.product_of(library);
    if (product == nullptr) {
      add_once(names, library);
      continue;
    }
    const auto numbers_it = [&](const std::string& other) {
      return is_in(library_stem(other), product->numbered_by);
    };
    if (numbers_it(library)) add_once(names, std::string(trim(product->name + " " + library_major(library))));
    // The rest of the product may be there.
    if (std::ranges::none_of(libraries, numbers_it))
      add_once(names,
               product->numbered_by.empty() ? product->name : fmt::format("{}'s {}", product->name, library));
  }
  return names;
}

Finding describe_shortfall(const FailedProvider& failed, const Shortfall& shortfall) {
  const AcceleratorsTable& table = failed.context.knowledge.accelerators;
  const std::string who =
      failed.failure_text.at_run ? failed.name() : "Importing " + failed.failure_text.component;
  Finding finding{.id = "ep.library-missing"_id,
                  .subjects = {failed.failure_text.at_run ? Subject::provider(failed.provider.name)
                                                          : failed.failure_text.subject}};
  Strings others;
  for (const MissingLibrary& missing : failed.linkage.missing)
    finding.related.push_back(Subject::library(missing.name));
  for (const FoundLibrary* other : shortfall.others) finding.related.push_back(Subject::library(other->name));
  finding.related.push_back(Subject::variable("LD_LIBRARY_PATH"));
  for (const FoundLibrary* other : shortfall.others) add_once(others, other->name);
  if (!others.empty()) {
    Strings replaced = shortfall.absent;
    std::erase_if(replaced, [&](const std::string& name) {
      return std::ranges::find(others, library_stem(name), library_stem) == others.end();
    });
    finding.id = "ep.library-mismatch"_id;
    finding.title = fmt::format("{} needs {}, and {} has {}", who, prose_list(products_of(table, replaced)),
                                failed.context.this_place(), prose_list(products_of(table, others)));
  } else if (!shortfall.absent.empty()) {
    finding.title = fmt::format("{} needs {}, which ortvet cannot find", who,
                                prose_list(products_of(table, shortfall.absent)));
  } else {
    finding.title = fmt::format("{} needs {}: installed, but not on the library search path", who,
                                prose_list(products_of(table, shortfall.all())));
  }
  if (!shortfall.absent.empty()) finding.evidence.push_back("missing: " + prose_list(shortfall.absent));
  for (const auto& [folder, names] : shortfall.off_path)
    finding.evidence.push_back(fmt::format("not on the search path, in {}: {}", folder, prose_list(names)));
  std::map<std::string, Strings> by_folder;
  for (const FoundLibrary* other : shortfall.others) by_folder[parent_of(other->path)].push_back(other->name);
  for (const auto& [folder, names] : by_folder)
    finding.evidence.push_back(fmt::format("another version, in {}: {}", folder, prose_list(names)));
  for (const FoundLibrary* copy : shortfall.unfit) {
    const bool is_for_other_gpus = fit_of(failed, *copy, *cuda_built_for(failed)) == CopyFit::other_gpus;
    finding.evidence.push_back(fmt::format(
        "{} {}", copy->path, is_for_other_gpus ? "does not support this GPU" : "is for another CUDA"));
  }
  for (const MissingLibrary& missing : failed.linkage.missing) {
    if (missing.wrong_architecture)
      finding.evidence.push_back(*missing.wrong_architecture + " is for another CPU");
  }
  if (!shortfall.of_driver.empty())
    finding.evidence.push_back("missing driver libraries: " + prose_list(shortfall.of_driver));
  return finding;
}

std::vector<Remedy> library_remedies(const FailedProvider& failed, const Shortfall& shortfall) {
  const AcceleratorsTable& table = failed.context.knowledge.accelerators;
  const CudaRelease* own = cuda_built_for(failed);
  std::vector<Remedy> remedies;
  // A build for the installed CUDA is a smaller download than a second CUDA, and does not change torch's
  // CUDA.
  for (const CudaRelease& release : table.cuda) {
    const Strings names = release.library_names_on(failed.os());
    const bool is_there =
        !names.empty() && std::ranges::any_of(shortfall.others, [&](const FoundLibrary* other) {
          return other->name == names.front();
        });
    if (auto remedy =
            is_there && may_run(failed.context, release) ? switch_to_cuda(failed, release) : std::nullopt)
      remedies.push_back(*remedy);
  }
  // The import shows only the first of the libraries that the provider will need.
  if (auto remedy = supply(failed,
                           !failed.failure_text.at_run && own != nullptr ? own->library_names_on(failed.os())
                                                                         : shortfall.all(),
                           own))
    remedies.push_back(*remedy);
  if (const auto& left = failed.proof.missing_after_preload;
      left && std::ranges::all_of(*left, [&](const std::string& name) { return table.is_driver(name); })) {
    remedies.push_back(
        {.text = "Call onnxruntime.preload_dlls() before you create a session. ortvet tried that call, and "
                 "it finds the libraries. If your program already calls it, check with --preload-dlls."});
  }
  if (!shortfall.absent.empty()) {
    remedies.push_back(
        {.text = fmt::format(
             "Install {} from the vendor{}.", prose_list(products_of(table, shortfall.absent)),
             failed.os() == "windows" ? ", then put its DLL directory on PATH"
                                      : " or your distribution, then run ldconfig or set LD_LIBRARY_PATH")});
  }
  return remedies;
}

}  // namespace

std::vector<Remedy> remedies_without_torch(const FailedProvider& failed) {
  return library_remedies(failed, shortfall_of(failed));
}

std::optional<Issue> missing_libraries(const FailedProvider& failed) {
  const Shortfall shortfall = shortfall_of(failed);
  if (shortfall.all().empty()) return std::nullopt;
  Issue issue{describe_shortfall(failed, shortfall), library_remedies(failed, shortfall)};
  // A build that cannot even be imported has no other finding about its GPU.
  const auto build = failed.failure_text.at_run ? std::nullopt : installed_cuda_build(failed.context);
  if (build && gpu_misfit(*build, gpus_in_use(failed.context), failed.context.knowledge.accelerators)) {
    issue.finding.evidence.emplace_back("even with them, this build could not run on this GPU and driver");
    issue.remedies = builds_that_fit(failed);
    issue.last_resort = "Get a build for this GPU and driver from their vendor, or build from source.";
  }
  if (add_device_caveat(failed, issue)) {
    const std::vector<Remedy> without = cpu_only_remedies(failed);
    issue.remedies.insert(issue.remedies.begin(), without.begin(), without.end());
  }
  return issue;
}

}  // namespace ortvet
