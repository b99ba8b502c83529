#include "formats/java/gradle.h"

#include <re2/re2.h>

#include "formats/text/document.h"
#include "formats/text/encoding.h"

namespace ortvet {

namespace {

using GradleValues = std::map<std::string, std::string>;

constexpr std::size_t kMaxGradleStatements = 20'000;

RE2::Options byte_options() {
  RE2::Options options;
  options.set_encoding(RE2::Options::EncodingLatin1);
  return options;
}

void add_assignments(const std::string& script, GradleValues& values) {
  static const RE2 kAssignment(
      R"re((\w+)(?:"\s*,|["']?\]?\s*(?::\s*String\s*)?=| by extra\()\s*["']([^"'\n]*)["'])re",
      byte_options());
  re2::StringPiece rest(script);
  for (std::string name, value; RE2::FindAndConsume(&rest, kAssignment, &name, &value);) values[name] = value;
}

std::string with_gradle_values(std::string text, const GradleValues& values) {
  static const RE2 kPlain(R"(\$(\w+))", byte_options());
  static const RE2 kQualified(R"(\$\{(?:(?:rootProject|project|ext|extra)\.)+)", byte_options());
  RE2::GlobalReplace(&text, kPlain, R"(${\1})");
  RE2::GlobalReplace(&text, kQualified, "${");
  return with_properties(std::move(text), values);
}

/// The value of an argument such as `group: 'a'` or `version = ortVersion`.
std::string named_argument(const std::string& statement, const std::string& name,
                           const GradleValues& values) {
  static const RE2 kArgument(R"re((\w+)"?\s*(?:[:=]|\bto\b)\s*(?:["']([^"']*)["']|(\w+)))re", byte_options());
  re2::StringPiece rest(statement);
  for (std::string key, text, variable; RE2::FindAndConsume(&rest, kArgument, &key, &text, &variable);) {
    if (key == name) return with_gradle_values(variable.empty() ? text : "$" + variable, values);
  }
  return "";
}

/// Gradle makes "onnx-runtime" and "onnx_runtime" into libs.onnx.runtime.
std::string accessor_of(const std::string& alias) { return join(split(alias, "-_."), "."); }

std::vector<Coordinates> catalog_entries(const Document& catalog, const std::string& accessor) {
  Strings wanted{accessor};
  for (const Document& bundle : catalog["bundles"].items) {
    if ("bundles." + accessor_of(bundle.key) != accessor) continue;
    for (const std::string& alias : bundle.texts()) wanted.push_back(accessor_of(alias));
  }
  std::vector<Coordinates> found;
  for (const Document& library : catalog["libraries"].items) {
    if (!is_in(accessor_of(library.key), wanted)) continue;
    Coordinates id = Coordinates::parse(library.is_text() ? library.text : library["module"].text);
    if (id.artifact.empty()) id = {library["group"].text, library["name"].text};
    const Document& own = library["version"];
    const Document& version = own["ref"] ? catalog["versions"][own["ref"].text] : own;
    for (const Document* text : {&version["prefer"], &version["require"], &version["strictly"], &version}) {
      if (text->is_text()) id.version = text->text;
    }
    found.push_back(id);
  }
  return found;
}

class ScriptReader {
 public:
  ScriptReader(const GradleValues& values, const Document& catalog, GradleBuild& build)
      : values_(values), catalog_(catalog), build_(build) {}

  /// With `shared_only`, reads only what a root script says for its subprojects.
  void read(const std::string& script, bool shared_only) {
    shared_only_ = shared_only;
    std::string statement;
    int open_strings = 0;
    std::size_t count = 0;
    for (const char c : script) {
      // A brace in "${name}" opens no block.
      const bool is_in_value = open_strings > 0 || (c == '{' && statement.ends_with('$'));
      if (is_in_value) open_strings += c == '{' ? 1 : c == '}' || c == '\n' ? -1 : 0;
      const std::string_view so_far = trim(statement);
      const bool goes_on = c == '\n' && (so_far.ends_with(',') || so_far.ends_with('('));
      if (is_in_value || goes_on || !contains("{};\n", {&c, 1})) {
        statement += c;
        continue;
      }
      if (++count > kMaxGradleStatements) return;
      const Block block = take(std::string(so_far));
      statement.clear();
      if (c == '{') blocks_.push_back(block);
      if (c == '}' && !blocks_.empty()) blocks_.pop_back();
    }
    take(std::string(trim(statement)));
  }

  const Strings& exclusions() const { return exclusions_; }

 private:
  struct Block {
    bool is_conditional = false;
    bool is_shared = false;
    /// Dependencies of the build itself, or bounds that add nothing.
    bool adds_nothing = false;
    /// The position of the dependency that the block configures.
    std::optional<std::size_t> dependency;
  };

  /// Returns what holds inside the statement's block, if it has one.
  Block take(const std::string& statement) {
    static const RE2 kCondition(R"(^(?:if|else|when|switch|case)\b|->\s*\w)", byte_options());
    static const RE2 kDeclaration(
        R"((?i)\b(\w*implementation|\w*api|\w*runtimeOnly|compileOnly|compile|runtime|testCompile)["']?[\s(]+(.+))",
        byte_options());
    Block block = blocks_.empty() ? Block{} : blocks_.back();
    block.is_conditional |= RE2::PartialMatch(statement, kCondition);
    block.is_shared |= statement.starts_with("subprojects") || statement.starts_with("allprojects");
    block.adds_nothing |= is_in(statement, {"buildscript", "constraints"});
    if (shared_only_ && !block.is_shared) return block;
    std::string configuration;
    std::string argument;
    if (contains(statement, "exclude")) {
      exclude(statement, block);
    } else if (statement.starts_with("force") || contains(statement, ".force")) {
      for (const Coordinates& id : named_in(statement))
        build_.declared.managed.push_back({id, "", false, {}, true});
    } else if (!block.adds_nothing && RE2::PartialMatch(replace_all(statement, "\n", " "), kDeclaration,
                                                        &configuration, &argument)) {
      declare(configuration, argument, statement, block);
    }
    return block;
  }

  std::vector<Coordinates> named_in(const std::string& argument) const {
    static const RE2 kText(R"re(["']([^"'\s:]+:[^"'\s]+)["'])re", byte_options());
    static const RE2 kAccessor(R"(\blibs\.([\w.]+))", byte_options());
    static const RE2 kProject(R"re(\bproject\s*\((?:path\s*[:=]\s*)?["']:([^"']+))re", byte_options());
    std::string text;
    if (RE2::PartialMatch(argument, kProject, &text))
      return {{kGradleProjectGroup, replace_all(text, ":", "/"), "0"}};
    std::vector<Coordinates> found;
    for (re2::StringPiece rest(argument); RE2::FindAndConsume(&rest, kText, &text);)
      found.push_back(Coordinates::parse(with_gradle_values(text, values_)));
    if (!found.empty()) return found;
    if (RE2::PartialMatch(argument, kAccessor, &text)) return catalog_entries(catalog_, text);
    const Coordinates id{named_argument(argument, "group", values_),
                         named_argument(argument, "name", values_),
                         named_argument(argument, "version", values_)};
    if (!id.group.empty()) return {id};
    // A variable may hold all the coordinates.
    const auto whole = values_.find(std::string(trim(argument, " )")));
    return whole != values_.end()
               ? std::vector{Coordinates::parse(with_gradle_values(whole->second, values_))}
               : found;
  }

  void declare(const std::string& configuration, const std::string& argument, const std::string& statement,
               Block& block) {
    const std::vector<Coordinates> named = named_in(argument);
    const bool has_choice = block.is_conditional || contains(argument, " ? ") || contains(argument, " else ");
    if (named.empty() && contains(lower(argument), "onnx") && !contains(argument, "file"))
      build_.undecided_line = statement;
    for (Coordinates id : named) {
      const bool is_strict = id.version.ends_with("!!");
      id.version = std::string(trim(id.version, "!"));
      if (id.group == kJavaGroup && (has_choice || contains(id.str(), "$")))
        build_.undecided_line = statement;
      if (contains(lower(argument), "platform(")) {
        build_.declared.managed.push_back({id, "import"});
      } else {
        block.dependency = build_.declared.dependencies.size();
        build_.declared.dependencies.push_back({id, configuration, false, {}, is_strict});
      }
    }
  }

  void exclude(const std::string& statement, const Block& block) {
    static const RE2 kPositional(R"re(exclude\(\s*"([^"]+)"\s*(?:,\s*"([^"]+)"\s*)?\))re", byte_options());
    Coordinates id{named_argument(statement, "group", values_), named_argument(statement, "module", values_)};
    if (id.package() == ":" && !RE2::PartialMatch(statement, kPositional, &id.group, &id.artifact)) return;
    const std::string package =
        fmt::format("{}:{}", id.group.empty() ? "*" : id.group, id.artifact.empty() ? "*" : id.artifact);
    if (block.is_conditional && contains(package, "onnxruntime")) build_.undecided_line = statement;
    (block.dependency ? build_.declared.dependencies[*block.dependency].exclusions : exclusions_)
        .push_back(package);
  }

  const GradleValues& values_;
  const Document& catalog_;
  GradleBuild& build_;
  bool shared_only_ = false;
  std::vector<Block> blocks_;
  /// Those that hold for every dependency.
  Strings exclusions_;
};

}  // namespace

std::string without_gradle_comments(std::string script) {
  char quote = 0;
  for (std::size_t at = 0; at < script.size(); ++at) {
    const char c = script[at];
    if (quote != 0) {
      if (c == quote || c == '\n') quote = 0;
      if (c == '\\') ++at;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (const bool is_block = script.compare(at, 2, "/*") == 0;
               is_block || script.compare(at, 2, "//") == 0) {
      const std::size_t last = std::min(script.find(is_block ? "*/" : "\n", at + 2), script.size());
      const std::size_t size = std::min(last + (is_block ? 2 : 0), script.size()) - at;
      std::fill_n(script.begin() + static_cast<std::ptrdiff_t>(at), size, ' ');
      at += size - 1;
    }
  }
  return script;
}

Result<GradleBuild> parse_gradle_build(const GradleFiles& files) {
  const auto text = decode_text(files.script);
  ORTVET_TRY(text);
  const auto catalog = parse_toml_document(files.catalog);
  if (!catalog) return fail("gradle/libs.versions.toml: {}", catalog.error().message);
  const std::string script = without_gradle_comments(*text);
  const std::string root = without_gradle_comments(decode_text(files.root_script).value_or(""));
  GradleValues values;
  for (const std::string& line : split(decode_text(files.properties).value_or(""), "\n")) {
    if (const auto equals = line.find('='); equals != std::string::npos)
      values[std::string(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1));
  }
  add_assignments(root, values);
  add_assignments(script, values);

  GradleBuild build;
  for (const std::string& line : split(files.lock, "\n")) {
    if (contains(line, ":") && !line.starts_with('#'))
      build.declared.managed.push_back({Coordinates::parse(text_after(line, "", "=")), "", false, {}, true});
  }
  ScriptReader reader(values, *catalog, build);
  reader.read(root, true);
  reader.read(script, false);
  // Only the runtime's exclusions matter for all dependencies, and they are few.
  for (JavaDependency& dependency : build.declared.dependencies) {
    for (const std::string& package : reader.exclusions()) {
      if (contains(package, "onnx")) add_once(dependency.exclusions, package);
    }
  }
  return build;
}

}  // namespace ortvet
