#include "archives/image/index.h"

#include "formats/text/document.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxImageJson = 8 * kMiB;
constexpr int kMaxManifests = 256;
constexpr std::size_t kMaxChoicesListed = 12;

std::string blob_path(const Document& descriptor) {
  return "/blobs/" + replace_all(descriptor["digest"].text, ":", "/");
}

class IndexReader {
 public:
  explicit IndexReader(const FileSystem& layout) : layout_(layout) {}

  Result<> add_oci(const std::string& path, const std::string& name) {
    const auto document = parsed(path, parse_json_document);
    ORTVET_TRY(document);
    const Document& manifest = *document;
    if (manifest["config"]) {
      Strings layers;
      for (const Document& layer : manifest["layers"].items) {
        // A signature or another artifact has the form of an image too.
        if (const std::string& type = layer["mediaType"].text; !type.empty() && !contains(type, ".tar"))
          return {};
        layers.push_back(blob_path(layer));
      }
      return add(blob_path(manifest["config"]), name.empty() ? Strings() : Strings{name}, layers);
    }
    for (const Document& one : manifest["manifests"].items) {
      const Document& notes = one["annotations"];
      std::string own = name;
      for (const char* key : {"org.opencontainers.image.ref.name", "io.containerd.image.name"}) {
        if (notes[key]) own = notes[key].text;
      }
      if (one["platform"]["os"].text != "unknown" && !layout_.is_absent(blob_path(one)))
        ORTVET_TRY(add_oci(blob_path(one), own));
    }
    return {};
  }

  Result<> add_saved() {
    const auto manifest = parsed("/manifest.json", parse_json_document);
    ORTVET_TRY(manifest);
    if (!manifest->is_list())
      return fail(
          "its manifest.json is not that of `docker save`; with skopeo, copy to oci-archive: or "
          "docker-archive:");
    for (const Document& one : manifest->items)
      ORTVET_TRY(add(one["Config"].text, one["RepoTags"].texts(), one["Layers"].texts()));
    return {};
  }

  std::vector<ListedImage> take() { return std::move(images_); }

 private:
  template <class T>
  Result<T> parsed(const std::string& path, Result<T> (*parse)(std::string_view)) {
    if (++files_read_ > 2 * kMaxManifests)
      return fail("its index has more than {} manifests, or leads back to itself", kMaxManifests);
    if (layout_.is_absent(path)) return fail("it lacks {}, so it is cut short or damaged", printable(path));
    const auto bytes = layout_.read(path, kMaxImageJson + 1);
    ORTVET_TRY(bytes);
    if (bytes->size() > kMaxImageJson)
      return fail("{} in it is larger than {} MiB", printable(path), kMaxImageJson / kMiB);
    bytes_read_ += bytes->size();
    if (bytes_read_ > 4 * kMaxImageJson)
      return fail("its manifests take more than {} MiB", 4 * kMaxImageJson / kMiB);
    auto result = parse(*bytes);
    if (!result) return fail("{} in it is damaged: {}", printable(path), result.error().message);
    return result;
  }

  Result<> add(const std::string& config_path, const Strings& names, const Strings& layers) {
    if (const auto known = std::ranges::find(config_paths_, config_path); known != config_paths_.end()) {
      std::ranges::copy(
          names, std::back_inserter(images_[static_cast<std::size_t>(known - config_paths_.begin())].names));
      return {};
    }
    auto config = parsed(config_path, parse_image_config);
    ORTVET_TRY(config);
    config_paths_.push_back(config_path);
    images_.push_back({names, *std::move(config), layers});
    return {};
  }

  const FileSystem& layout_;
  int files_read_ = 0;
  std::size_t bytes_read_ = 0;
  Strings config_paths_;
  std::vector<ListedImage> images_;
};

std::string listed_choices(Strings choices) {
  remove_repeats(choices);
  choices.resize(std::min(choices.size(), kMaxChoicesListed));
  return printable(prose_list(choices));
}

}  // namespace

bool has_image_index(const FileSystem& layout) {
  return (layout.is_file("/index.json") && layout.is_folder("/blobs")) ||
         (layout.is_file("/manifest.json") && !layout.is_folder("/etc"));
}

Result<std::vector<ListedImage>> list_images(const FileSystem& layout) {
  IndexReader reader(layout);
  // Docker writes both files, and only the index has every platform.
  ORTVET_TRY(layout.is_file("/index.json") ? reader.add_oci("/index.json", "") : reader.add_saved());
  return reader.take();
}

Result<ListedImage> choose_image(std::vector<ListedImage> images, const std::string& name,
                                 const std::string& platform) {
  if (images.empty()) return fail("it holds no image, so it may be cut short");
  const auto names = [&] {
    Strings all;
    for (const ListedImage& one : images) std::ranges::copy(one.names, std::back_inserter(all));
    return all;
  };
  const auto platforms = [&] {
    Strings all;
    for (const ListedImage& one : images) add_once(all, one.config.platform());
    return all;
  };
  const Strings all_names = names();
  std::erase_if(images, [&](const ListedImage& one) {
    return !name.empty() && std::ranges::none_of(one.names, [&](const std::string& own) {
      return own == name || own.ends_with("/" + name) || own.ends_with(":" + name);
    });
  });
  if (images.empty())
    return fail("it has no image named '{}'{}", name,
                all_names.empty() ? "" : "; it has " + listed_choices(all_names));
  const Strings all_platforms = platforms();
  std::erase_if(images,
                [&](const ListedImage& one) { return !platform.empty() && !one.config.is_for(platform); });
  if (images.empty())
    return fail("it has no image for {}, only for {}", platform, listed_choices(all_platforms));
  if (platforms().size() > 1)
    return fail("it has images for {}; choose one with --platform", listed_choices(platforms()));
  if (images.size() > 1)
    return fail("it has {} images; choose one as PATH:NAME, from {}", images.size(),
                names().empty() ? "those that you tag first" : listed_choices(names()));
  return std::move(images.front());
}

}  // namespace ortvet
