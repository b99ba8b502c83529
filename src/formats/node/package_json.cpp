#include "formats/node/package_json.h"

#include <set>

namespace ortvet {

std::vector<NodeDependency> node_dependencies_in(const Document& package) {
  std::vector<NodeDependency> dependencies;
  std::set<std::string_view> names;
  for (const char* section :
       {"optionalDependencies", "dependencies", "devDependencies", "peerDependencies"}) {
    for (const Document& entry : package[section].items) {
      // pnpm's lock has a table with the specifier and the version.
      if (!entry.key.empty() && names.insert(entry.key).second)
        dependencies.push_back({entry.key, entry.is_text() ? entry.text : entry["version"].text, section});
    }
  }
  return dependencies;
}

Result<PackageJson> parse_package_json(std::string_view bytes) {
  const auto document = parse_json_document(bytes);
  ORTVET_TRY(document);
  const Document& json = *document;
  if (!json.is_table()) return fail("it is not a JSON object");
  const Document& workspaces = json["workspaces"];
  return PackageJson{json["name"].text,
                     json["version"].text,
                     node_dependencies_in(json),
                     json["os"].texts(),
                     json["cpu"].texts(),
                     json["libc"].texts(),
                     (workspaces.is_table() ? workspaces["packages"] : workspaces).texts(),
                     json["packageManager"].text,
                     json["volta"]["node"].text};
}

}  // namespace ortvet
