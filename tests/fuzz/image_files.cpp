#include "image_files.h"

#include <zlib.h>

#include <numeric>

#include "../unit/support.h"
#include "diagnose/diagnose.h"
#include "platform/scratch.h"
#include "probes/image/scan.h"

namespace ortvet {
namespace {

constexpr std::size_t kHeaderSize = 512;

void correct_checksums(std::string& bytes) {
  constexpr std::size_t kChecksumAt = 148;
  for (std::size_t at = 0; at + kHeaderSize <= bytes.size(); at += kHeaderSize) {
    if (bytes.compare(at + 257, 5, "ustar") != 0) continue;
    bytes.replace(at + kChecksumAt, 8, 8, ' ');
    const std::string_view header = std::string_view(bytes).substr(at, kHeaderSize);
    const unsigned sum = std::accumulate(header.begin(), header.end(), 0U, [](unsigned total, char c) {
      return total + static_cast<unsigned char>(c);
    });
    bytes.replace(at + kChecksumAt, 7, fmt::format("{:06o}", sum) + '\0');
  }
}

/// `kind` is tar's: '0' is a file, '1' a hard link, and '2' a symbolic link. A link's content is its target.
std::string tar_entry(const std::string& name, const std::string& content, char kind = '0') {
  const std::string data = kind == '0' ? content : "";
  std::string entry(kHeaderSize, '\0');
  const auto put = [&](std::size_t at, const std::string& text) { entry.replace(at, text.size(), text); };
  put(0, name);
  put(100, fmt::format("0000755 0000000 0000000 {:011o} 00000000000 ", data.size()));
  put(156, kind + (kind == '0' ? "" : content));
  put(257, std::string("ustar") + '\0' + "00");
  entry += data + std::string((kHeaderSize - (data.size() % kHeaderSize)) % kHeaderSize, '\0');
  correct_checksums(entry);
  return entry;
}

std::string gzipped(const std::string& text) {
  std::vector<Bytef> input(text.begin(), text.end());
  std::vector<Bytef> output(text.size() + kKiB);
  z_stream stream{.next_in = input.data(),
                  .avail_in = static_cast<uInt>(input.size()),
                  .next_out = output.data(),
                  .avail_out = static_cast<uInt>(output.size())};
  constexpr int kGzipWindow = 31;
  deflateInit2(&stream, 1, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY);
  deflate(&stream, Z_FINISH);
  output.resize(stream.total_out);
  deflateEnd(&stream);
  return {output.begin(), output.end()};
}

}  // namespace

bool check_image(std::string_view bytes) {
  std::string archive(bytes);
  correct_checksums(archive);
  const std::string scratch = temporary_folder(process_variables());
  const auto image = open_image_archive(ArchiveSource::of_bytes(archive), {.layers = {scratch}});
  if (!image) return false;
  for (const std::string& path : image->files->matching_paths("/", "*/*")) {
    const auto info = image->files->stat(path);
    if (info && info->regular && std::ssize(image->files->read(path, kMiB).value_or("")) > info->size)
      throw std::logic_error("a file is longer than its size");
  }
  const auto snapshot = scan_image(*image, "image", {.scratch_folder = scratch}, built_in());
  if (!snapshot) return false;
  for (const Step& step : diagnose(*snapshot, {.expects_runtime = true}, built_in()).plan) {
    if (contains(join(step.commands, " "), "\n"))
      throw std::logic_error("a line of the Dockerfile has a line break");
  }
  return true;
}

Strings image_seeds() {
  const std::string end(2 * kHeaderSize, '\0');
  const std::string site = "opt/v/lib/python3.11/site-packages/";
  const std::string base = tar_entry("etc/passwd", "app:x:1:1::/home/app:/bin/sh\n") +
                           tar_entry("usr/bin/python3.11", "\177ELF") + tar_entry("bin", "usr/bin", '2') +
                           tar_entry("opt/v/pyvenv.cfg", "home = /usr/bin\n") +
                           tar_entry("opt/v/bin/python", "/bin/python3.11", '2') +
                           tar_entry(site + "onnxruntime/__init__.py", "") +
                           tar_entry("start", "#!/bin/sh\nexport A=$B\n. /opt/v/bin/activate\nexec \"$@\"\n");
  const std::string upper = tar_entry("etc/.wh.passwd", "") + tar_entry("usr/.wh..wh..opq", "") +
                            tar_entry("opt/start", "start", '1');
  const std::string config =
      R"({"os":"linux","architecture":"amd64","config":{"Env":["PATH=/bin"],"User":"app","Cmd":["/start","python"]},)"
      R"("rootfs":{"diff_ids":["a","b"]},"history":[{"created_by":"/bin/sh -c a"},{"created_by":"COPY a b"}]})";
  return {base + end,
          tar_entry("a", base + end) + tar_entry("b", upper + end) + tar_entry("c", config) +
              tar_entry("manifest.json", R"([{"Config":"c","RepoTags":["a:1"],"Layers":["a","b"]}])") + end,
          tar_entry("blobs/s/a", gzipped(base + end)) + tar_entry("blobs/s/b", upper) +
              tar_entry("blobs/s/c", config) +
              tar_entry("blobs/s/m",
                        R"({"config":{"digest":"s:c"},"layers":[{"digest":"s:a"},{"digest":"s:b"}]})") +
              tar_entry("index.json", R"({"manifests":[{"digest":"s:m"}]})") + end};
}

}  // namespace ortvet
