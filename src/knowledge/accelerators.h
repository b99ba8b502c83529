// The shape of config/knowledge/accelerators.toml, which says what each field means.
#pragma once

#include <map>
#include <vector>

#include "core/strings.h"
#include "ortvet/devices.h"
#include "ortvet/fields.h"
#include "ortvet/linkage.h"

namespace ortvet {

struct Vendor {
  std::string name;
  std::string device;
  std::string pci;
  Strings nodes;
  Strings hides;
  std::string driver;
  std::string acpi;
  std::string windows_driver;
  bool npu = false;
  std::string maker;
  Strings shared_nodes;
  std::string wsl_driver;
  std::string jetson_driver;
  ORTVET_FIELDS(name, device, pci, nodes, hides, driver, acpi, windows_driver, npu, maker, shared_nodes,
                wsl_driver, jetson_driver)
};

struct Product {
  std::string name;
  Strings stems;
  Strings numbered_by;
  bool driver = false;
  std::string provider;
  Strings folders;
  ORTVET_FIELDS(name, stems, numbered_by, driver, provider, folders)
};

struct OnDemand {
  std::string library;
  std::string runtimes;
  Strings opens;
  Strings opens_if_present;
  ORTVET_FIELDS(library, runtimes, opens, opens_if_present)
};

struct CudaLibrary {
  std::string name;
  std::string package;
  std::string folder;
  ORTVET_FIELDS(name, package, folder)

  /// `package` without its bounds.
  std::string package_name() const { return text_after(package, "", "<>=!~"); }
};

struct GpuBound {
  Strings packages;
  std::string gpus;
  std::string versions;
  ORTVET_FIELDS(packages, gpus, versions)
};

struct CudaRelease {
  int major = 0;
  int cudnn = 0;
  std::string built;
  std::string runtimes;
  std::string driver;
  std::string capability;
  std::vector<CudaLibrary> library;
  std::vector<CudaLibrary> dll;
  std::string newest_capability;
  std::map<std::string, Strings> conda;
  std::string image;
  ORTVET_FIELDS(major, cudnn, built, runtimes, driver, capability, library, dll, newest_capability, conda,
                image)

  Strings library_names_on(std::string_view os) const {
    Strings names;
    for (const CudaLibrary& one : libraries_on(os)) names.push_back(one.name);
    return names;
  }
  /// The first library is imported by every provider, and has CUDA's major version in its name.
  const std::vector<CudaLibrary>& libraries_on(std::string_view os) const {
    return os == "windows" ? dll : library;
  }
};

/// "libcublasLt.so.12" for "cublasLt64_12.dll". Any other name stays as it is.
std::string as_on_linux(std::string_view library);
/// "QnnHtp.dll" for "libQnnHtp.so" on Windows, and "libQnnHtp.dylib" on macOS. Any other text stays as it is.
std::string library_name_on(std::string_view os, const std::string& library);

/// "libcudart" for "libcudart.so.12" and "cudart64_12.dll".
inline std::string library_stem(std::string_view name) {
  const std::string spelled = as_on_linux(name);
  return spelled.substr(0, spelled.find(".so"));
}
/// "12" for "libcudart.so.12.4".
inline std::string library_major(std::string_view name) { return text_after(as_on_linux(name), ".so.", "."); }

struct AcceleratorsTable {
  std::string source;
  std::string date;
  std::vector<Vendor> vendor;
  std::vector<Product> product;
  std::vector<OnDemand> on_demand;
  /// Newest first.
  std::vector<CudaRelease> cuda;
  std::vector<GpuBound> gpu_bound;
  std::map<std::string, std::string> driver_cuda;
  std::map<std::string, std::string> ptx_cuda;
  Strings capabilities;
  ORTVET_FIELDS(source, date, vendor, product, on_demand, cuda, gpu_bound, driver_cuda, ptx_cuda,
                capabilities)

  const Product* product_of(std::string_view library) const {
    const auto found = std::ranges::find_if(
        product, [&](const Product& one) { return is_in(library_stem(library), one.stems); });
    return found == product.end() ? nullptr : &*found;
  }
  bool is_driver(std::string_view library) const {
    return product_of(library) != nullptr && product_of(library)->driver;
  }
  const CudaRelease* cuda_release(int major) const { return find_by(cuda, &CudaRelease::major, major); }
  /// The CUDA that a library belongs to by its name, such as 12 for cublas64_12.dll. 0 if the name does not
  /// tell.
  int cuda_of(std::string_view library) const;
  /// The CUDA that a library imports. 0 if it imports none.
  int cuda_of(const Linkage& linkage) const;
  /// NVIDIA's packages for another CUDA that install a library at the same path as this package does.
  Strings packages_overwritten_by(const std::string& package) const;
};

/// A row of config/knowledge/cuda_builds.toml.
struct CudaWheel {
  std::string version;
  /// "linux x86_64".
  std::string platform;
  int cuda = 0;
  Strings architectures;
  std::string ptx;
  ORTVET_FIELDS(version, platform, cuda, architectures, ptx)
};

struct CudaBuildsTable {
  std::string source;
  std::string date;
  std::vector<CudaWheel> build;
  ORTVET_FIELDS(source, date, build)
};

}  // namespace ortvet
