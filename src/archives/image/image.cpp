#include "archives/image/image.h"

#include <set>
#include <thread>

#include "archives/image/index.h"
#include "platform/machine.h"

namespace ortvet {
namespace {

/// Docker allows 127.
constexpr std::size_t kMaxLayers = 200;
constexpr int kMaxLayerThreads = 4;

Error in_layer(std::size_t position, const Error& error) {
  return fail("layer {}: {}", position + 1, error.message);
}

/// Decompresses several layers at once, the largest first.
Result<std::vector<Tar>> read_layers(const std::vector<ArchiveSource>& sources, const TarOptions& options,
                                     TarBudget& budget) {
  std::vector<std::size_t> order;
  while (order.size() < sources.size()) order.push_back(order.size());
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t one) { return sources[one].size; });
  std::vector<Tar> layers(sources.size());
  std::vector<Result<>> outcomes(sources.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < order.size(); i = next++) {
      if (auto layer = read_tar(sources[order[i]], options, budget)) {
        layers[order[i]] = *std::move(layer);
      } else {
        outcomes[order[i]] = layer.error();
        next = order.size();
      }
    }
  };
  std::vector<std::jthread> helpers;
  while (std::ssize(helpers) + 1 <
         std::min<std::ptrdiff_t>({allowed_cores().value_or(1), kMaxLayerThreads, std::ssize(order)}))
    helpers.emplace_back(work);
  work();
  helpers.clear();
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (!outcomes[i]) return in_layer(i, outcomes[i].error());
  }
  return layers;
}

Result<OpenImage> open_layout(const std::shared_ptr<const FileSystem>& layout, const ImageOptions& options) {
  auto images = list_images(*layout);
  ORTVET_TRY(images);
  auto image = choose_image(*std::move(images), options.name, options.platform);
  ORTVET_TRY(image);
  if (image->config.os != "linux")
    return fail("it is for {}, and ortvet reads only Linux images", printable(image->config.platform()));
  if (image->layer_paths.size() > kMaxLayers) return fail("it has more than {} layers", kMaxLayers);
  if (image->layer_paths.size() != image->config.layers.size())
    return fail("it is damaged: its manifest lists {}, and its configuration {}",
                counted(image->layer_paths.size(), "layer"), image->config.layers.size());

  std::vector<ArchiveSource> sources;
  std::set<std::string> distinct;
  std::uint64_t stored = 0;
  for (const std::string& path : image->layer_paths) {
    if (const auto readable = layout->read(path, 1); !readable)
      return fail("its layer {} is missing, so it is cut short or damaged ({})", sources.size() + 1,
                  printable(readable.error().message));
    const ArchiveSource blob = ArchiveSource::of_file(*layout, path);
    // A reader needs its file system for as long as it is used.
    sources.push_back(
        {[layout, read = blob.read](std::uint64_t offset, std::size_t size) { return read(offset, size); },
         blob.size});
    if (distinct.insert(layout->real_path(path)).second) stored += blob.size;
  }
  TarBudget budget(stored);
  auto layers = read_layers(sources, options.layers, budget);
  ORTVET_TRY(layers);
  const auto files = std::make_shared<LayeredFileSystem>();
  for (std::size_t i = 0; i < layers->size(); ++i) {
    if (const auto added = files->add_layer(std::move((*layers)[i])); !added)
      return in_layer(i, added.error());
  }
  return OpenImage{image->names.empty() ? "" : image->names.front(), std::move(image->config), files, files};
}

}  // namespace

Result<OpenImage> open_image_folder(const std::shared_ptr<const FileSystem>& folder,
                                    const ImageOptions& options) {
  if (has_image_index(*folder)) return open_layout(folder, options);
  if (folder->is_folder("/rootfs/etc"))
    return fail("it is a runtime bundle; give the directory rootfs in it");
  const auto has = [&](const char* path) { return folder->is_folder(path); };
  if (!has("/etc") || !(has("/usr") || has("/lib") || has("/bin")))
    return fail(
        "it has no index.json or manifest.json, and is no root file system either. An archive of an image "
        "may be cut short");
  return OpenImage{.config = {.os = "linux"}, .files = folder};
}

Result<OpenImage> open_image_archive(const ArchiveSource& source, const ImageOptions& options) {
  if (source.size == 0) return fail("it is empty");
  if (!starts_like_image(source.read(0, 512)))
    return fail("it is not a tar archive; give what `docker save` writes");
  // The index may come after the layers, so the archive must be read in any order.
  const auto plain = compression_of(source) == Compression::none
                         ? source
                         : decompressed(source, options.layers.scratch_folder);
  ORTVET_TRY(plain);
  if (compression_of(*plain) != Compression::none) return fail("it is compressed twice");
  TarBudget budget(plain->size);
  auto tar = read_tar(*plain, {}, budget);
  ORTVET_TRY(tar);
  if (!tar->has_end_marker) return fail("it is cut short");
  const auto files = std::make_shared<LayeredFileSystem>();
  ORTVET_TRY(files->add_layer(*std::move(tar)));
  return open_image_folder(files, options);
}

bool starts_like_image(std::string_view start) {
  constexpr std::size_t kMagicAt = 257;
  return start.substr(std::min(kMagicAt, start.size())).starts_with("ustar") ||
         compression_of(ArchiveSource::of_bytes(start)) != Compression::none;
}

}  // namespace ortvet
