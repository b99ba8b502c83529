// A name is replaced wherever it stands as a word, so that paths which were equal stay equal. The catch is
// that people are called "nvidia" and hosts "gpu". Such a name is replaced only where it can mean nothing
// else: in its own field, as a home folder, and after "hostname=".
#include "app/anonymous.h"

#include <set>

#include "core/json_codec.h"
#include "diagnose/diagnose.h"
#include "formats/pattern.h"
#include "probes/context.h"

namespace ortvet {
namespace {

constexpr const char* kAnonymousUser = "user";
/// Shorter names turn up inside ordinary text.
constexpr std::size_t kShortestRareName = 3;
constexpr const char* kWordBreaks = " \t\n/\\-_.,:;=()[]{}<>'\"`";

/// What the system and Python call their own folders and things.
constexpr const char* kSystemWords =
    "anaconda anaconda3 bin capi conda core dev device dist driver env envs error etc file gnu home include "
    "lib "
    "lib64 library linux local localhost main miniconda miniconda3 miniforge3 mnt model module opt packages "
    "pip "
    "proc provider providers pyenv python python3 render run runtime session share site src srv sys system "
    "tmp "
    "training user users usr var venv video windows system32 scripts appdata programs roaming public dlls";

/// Fields whose values come from a fixed set, or describe a product.
bool is_product_field(std::string_view name) {
  static const Strings kFields = split(
      "abi architecture build_info bulk container cuda_architectures distribution failed_stage family "
      "implementation installer kernel_driver kernels kind libc manager os probe provider providers soname "
      "type vendor wheel_tag wheel_tags",
      " ");
  return is_in(name, kFields);
}

/// Calls `visit` with each text, and the name of the field that holds it.
template <class T, class Visit>
void for_each_text(T& value, std::string_view field, const Visit& visit) {
  if constexpr (std::same_as<T, std::string>) {
    visit(field, value);
  } else if constexpr (Record<T>) {
    for_each_field(value, [&](std::string_view name, auto& member) { for_each_text(member, name, visit); });
  } else if constexpr (Optional<T>) {
    if (value) for_each_text(*value, field, visit);
  } else if constexpr (List<T>) {
    for (auto& item : value) for_each_text(item, field, visit);
  } else if constexpr (Dictionary<T>) {
    for (auto& [key, item] : value) for_each_text(item, field, visit);
  }
}

class Scrubber {
 public:
  Scrubber(Snapshot& snapshot, const Knowledge& knowledge) {
    Facts& facts = snapshot.facts;
    add_vocabulary(kSystemWords);
    add_vocabulary(facts.cpu.name);
    if (facts.system.board) add_vocabulary(facts.system.board->model);
    for (const Tool& tool : facts.toolchains) add_vocabulary(tool.name);
    for (const auto& [name, releases] : knowledge.wheels().releases) add_vocabulary(name);
    add_vocabulary(embedded_knowledge().at("accelerators.toml"), true);
    for (const Provider& provider : knowledge.providers.provider)
      add_vocabulary(short_provider_name(provider.name));
    for_each_text(snapshot, "", [&](std::string_view field, const std::string& text) {
      if (is_product_field(field) && field != "bulk") add_vocabulary(text);
      if (field == "user") add_user(text);
      for (const char* homes : kHomes) {
        for (auto at = text.find(homes); at != std::string::npos; at = text.find(homes, at + 1))
          add_user(text_after(std::string_view(text).substr(at), homes, "/\\:;'\"\n,)"));
      }
    });
    if (!facts.hostname.empty()) {
      names_.emplace(facts.hostname, kAnonymousHost);
      names_.emplace(text_after(facts.hostname, "", "."), kAnonymousHost);
    }
  }

  void scrub(std::string_view field, std::string& text) const {
    if (is_product_field(field)) return;
    if (field == "hostname") {
      text = text.empty() ? "" : kAnonymousHost;
    } else if ((field == "user" || field == "group") && users_.contains(text)) {
      text = names_.at(text);
    } else {
      text = without_serials(without_names(text));
    }
  }

 private:
  static constexpr std::array kHomes{"/home/", "/Users/", "\\Users\\", "\\users\\"};

  /// Of a table, only the names in quotes count, and not its prose.
  void add_vocabulary(std::string_view text, bool is_table = false) {
    for (const std::string& piece : is_table ? split(text, "\"") : Strings{std::string(text)}) {
      if (is_table && contains(piece, " ")) continue;
      for (const std::string& word : split(lower(piece), kWordBreaks)) vocabulary_.insert(word);
    }
  }

  /// Whether commands need sudo depends on root, and that name tells nothing.
  void add_user(const std::string& name) {
    if (name.empty() || name == "root" || !users_.insert(name).second) return;
    names_[name] = users_.size() == 1 ? kAnonymousUser : fmt::format("{}{}", kAnonymousUser, users_.size());
  }

  bool is_rare(const std::string& name) const {
    return name.size() >= kShortestRareName && !vocabulary_.contains(lower(name)) &&
           !std::ranges::all_of(name, [](char c) { return is_digit(c) || c == '.'; });
  }

  bool stands_at(std::string_view text, std::size_t at, const std::string& name) const {
    const std::size_t end = at + name.size();
    if (name.empty() || text.substr(at, name.size()) != name || (end < text.size() && is_alnum(text[end])))
      return false;
    const auto follows = [&](const char* start) { return text.substr(0, at).ends_with(start); };
    return is_rare(name) || std::ranges::any_of(kHomes, follows) || follows("hostname=");
  }

  /// In one pass, so that what was put in is not replaced again.
  std::string without_names(std::string_view text) const {
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
      const auto found = at > 0 && is_alnum(text[at - 1])
                             ? names_.end()
                             : std::ranges::find_if(
                                   names_, [&](const auto& name) { return stands_at(text, at, name.first); });
      result += found == names_.end() ? text.substr(at, 1) : found->second;
      at += found == names_.end() ? 1 : found->first.size();
    }
    return result;
  }

  static std::string without_serials(std::string text) {
    static const Pattern kUuid(R"(\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b)");
    static const Pattern kGpu(R"(\b(GPU|MIG)-[0-9a-f]{4,}\b)");
    static const Pattern kMac(R"(\b[0-9a-f]{2}(?::[0-9a-f]{2}){5}\b)");
    static const Pattern kSerial(R"((\bserial(?:[ _-]?(?:number|no))? [:=] )[\w.-]+)");
    kUuid.replace_all(text, "00000000-0000-0000-0000-000000000000");
    kGpu.replace_all(text, R"(\1-00000000)");
    kMac.replace_all(text, "00:00:00:00:00:00");
    kSerial.replace_all(text, R"(\10)");
    return text;
  }

  std::set<std::string> vocabulary_;
  std::set<std::string> users_;
  /// What each user and host name becomes. In this order, a longer name comes before its own start.
  std::map<std::string, std::string, std::greater<>> names_;
};

}  // namespace

Snapshot anonymous(const Snapshot& snapshot, const Knowledge& knowledge) {
  Snapshot result = snapshot;
  const Scrubber scrubber(result, knowledge);
  for_each_text(result, "", [&](std::string_view field, std::string& text) { scrubber.scrub(field, text); });
  // An id is a hash of the path, against which names could be tried.
  for (std::size_t i = 0; i < result.facts.environments.size(); ++i) {
    Environment& environment = result.facts.environments[i];
    const Environment& original = snapshot.facts.environments[i];
    std::string id = environment.path == original.path ? original.id : environment_id(environment.path);
    environment.id.clear();
    while (find_by(result.facts.environments, &Environment::id, id) != nullptr) id = environment_id(id);
    environment.id = id;
  }
  std::erase_if(result.readings.timings_ms,
                [](const auto& timing) { return timing.first.starts_with("environment "); });
  return result;
}

Report diagnose_anonymously(const Snapshot& snapshot, Goal goal, const Knowledge& knowledge) {
  const Snapshot scrubbed = anonymous(snapshot, knowledge);
  const auto& originals = snapshot.facts.environments;
  for (std::string& id : goal.environments) {
    const auto position = std::ranges::find(originals, id, &Environment::id) - originals.begin();
    id = scrubbed.facts.environments.at(static_cast<std::size_t>(position)).id;
  }
  if (goal.model) goal.model->name = base_name(goal.model->name);
  if (goal.install) {
    for (Wish& wish : goal.install->wishes) wish.origin = base_name(wish.origin);
  }
  return diagnose(scrubbed, goal, knowledge);
}

}  // namespace ortvet
