// Collects a Manifest from the tables of one file, and decides which requirements a sync installs.
//
// The first error is kept, and `finish` returns it. So a reader does not test each step.
#pragma once

#include <map>

#include "formats/project/project_file.h"
#include "formats/text/document.h"

namespace ortvet {

/// The main dependencies, one dependency group, or one extra.
struct RequirementList {
  std::optional<std::string> group;
  std::optional<std::string> extra;

  auto operator<=>(const RequirementList&) const = default;
};

class ManifestBuilder {
 public:
  explicit ManifestBuilder(Selection selection) : selection_(std::move(selection)) {}

  Manifest& manifest() { return manifest_; }
  const Selection& selection() const { return selection_; }
  /// The extras and groups that have been declared.
  const Selection& offered() const { return offered_; }
  /// A requirement on this name includes the project's own extras.
  void set_project_name(std::string_view name);

  void reject(const Document& place, const std::string& problem);
  bool has_failed() const { return error_.has_value(); }
  // The items of a value, which may be absent. A value of another kind is an error.
  const std::vector<Document>& list(const Document& value) { return items_of(value, Document::Kind::list); }
  const std::vector<Document>& table(const Document& value) { return items_of(value, Document::Kind::table); }

  // Each declares a name, so that it can be selected.
  RequirementList group(std::string_view name);
  RequirementList extra(std::string_view name);
  /// A plain sync installs this group.
  void install_by_default(const std::string& group) { defaults_.push_back(group); }
  /// A plain sync leaves the main dependencies out.
  void leave_out_main() { with_main_ = false; }
  /// Whatever installs `outer` installs `inner` too, where the marker is true.
  void include(const RequirementList& outer, RequirementList inner, std::string marker = {});

  /// Reads a requirement as in PEP 508, or a path or a URL. `place` gives the line.
  std::optional<DeclaredRequirement> parse(const Document& place, std::string_view text);
  /// The same for a table's entry such as `name = {extras = ["a"]}`. The caller has converted the version.
  std::optional<DeclaredRequirement> parse_entry(const std::string& name, const Document& entry,
                                                 const std::string& specifier, const std::string& marker);
  void add(std::optional<DeclaredRequirement> requirement, const RequirementList& to);
  /// Adds a list of requirements as in PEP 508.
  void add_all(const Document& requirements, const RequirementList& to);
  /// Adds a conda package. `python` sets the manifest's Python instead.
  void add_conda(const Document& place, std::string_view name, std::string_view version, std::string marker,
                 const RequirementList& to);
  /// Notes an index that every package may come from.
  void add_index(const std::string& url);

  Result<Manifest> finish();

 private:
  struct Inclusion {
    RequirementList inner;
    std::string marker;
  };

  const std::vector<Document>& items_of(const Document& value, Document::Kind kind);
  /// For each list that is installed, the markers under which it is. One of them must be true.
  std::map<RequirementList, Strings> installed_lists();

  Selection selection_;
  Selection offered_;
  Manifest manifest_;
  std::string project_name_;
  Strings defaults_;
  bool with_main_ = true;
  std::multimap<RequirementList, Inclusion> inclusions_;
  std::optional<Error> error_;
};

/// The package that a requirement names.
std::string declared_name(const DeclaredRequirement& requirement);

/// Marks a requirement as direct, if its entry has a key such as `path`, `url` or `git`.
void note_direct_source(const Document& entry, DeclaredRequirement& requirement);

}  // namespace ortvet
