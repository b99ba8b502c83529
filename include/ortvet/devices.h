// Facts about a machine's accelerators.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ortvet/fields.h"

namespace ortvet {

/// As the PCI bus shows it, whether or not a driver has taken it.
struct PciDevice {
  std::string vendor;
  /// "10de:2330".
  std::string id;
  std::optional<std::string> kernel_driver;
  ORTVET_FIELDS(vendor, id, kernel_driver)
};

struct DeviceFile {
  std::string path;
  /// The group whose members may use it.
  std::string group;
  ORTVET_FIELDS(path, group)
};

struct NvidiaGpu {
  std::string name;
  /// "8.9".
  std::string compute_capability;
  std::optional<std::int64_t> memory_bytes;
  ORTVET_FIELDS(name, compute_capability, memory_bytes)
};

struct NvidiaDriver {
  std::string version;
  /// The newest CUDA that it runs, such as "12.4".
  std::string cuda;
  /// Why it would not answer.
  std::optional<std::string> problem;
  /// All of them, whatever CUDA_VISIBLE_DEVICES says.
  std::vector<NvidiaGpu> gpus;
  ORTVET_FIELDS(version, cuda, problem, gpus)
};

/// A GPU or an NPU, as Windows lists it.
struct Adapter {
  std::string name;
  /// As knowledge calls it. Empty for one that it does not know.
  std::string vendor;
  /// "10de:2330", "qcom:0d0a".
  std::string id;
  std::string driver_version;
  /// Of a GPU.
  std::optional<bool> directx12;
  std::optional<std::int64_t> memory_bytes;
  ORTVET_FIELDS(name, vendor, id, driver_version, directx12, memory_bytes)
};

struct Devices {
  std::vector<PciDevice> pci;
  std::vector<DeviceFile> files;
  /// Absent where the driver's libraries are.
  std::optional<NvidiaDriver> nvidia;
  /// On Windows, where it answered. Software renderers are left out.
  std::optional<std::vector<Adapter>> gpus;
  std::optional<std::vector<Adapter>> npus;
  ORTVET_FIELDS(pci, files, nvidia, gpus, npus)

  std::vector<Adapter> adapters() const {
    std::vector<Adapter> all = gpus.value_or(std::vector<Adapter>());
    if (npus) all.insert(all.end(), npus->begin(), npus->end());
    return all;
  }
};

}  // namespace ortvet
