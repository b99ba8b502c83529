#include "app/scrubber.h"

#include "core/reflection.h"
#include "formats/text/pattern.h"
#include "platform/machine.h"
#include "probes/machine/homes.h"

namespace ortvet {
namespace {

constexpr const char* kAnonymousUser = "user";
/// Shorter names turn up inside ordinary text.
constexpr std::size_t kShortestRareName = 3;
constexpr const char* kWordBreaks = " \t\n/\\-_.,:;=()[]{}<>'\"`";

/// Words that the system and Python use in their own paths and names.
constexpr const char* kSystemWords =
    "anaconda anaconda3 bin capi conda core dev device dist driver env envs error etc file gnu home include "
    "lib "
    "lib64 library linux local localhost main miniconda miniconda3 miniforge3 mnt model module opt packages "
    "pip "
    "proc provider providers pyenv python python3 render run runtime session share site src srv sys system "
    "tmp "
    "training user users usr var venv video windows system32 node modules package json pom xml build gradle "
    "kts java jar native ai internal x64 napi dist com microsoft m2 repository scripts appdata programs "
    "roaming public dlls";

/// Fields whose values come from a fixed set, or describe a product.
bool is_product_field(std::string_view name) {
  static const Strings kFields = split(
      "abi after_import architecture architectures build_info bulk container cuda_architectures distribution "
      "failed_stage family "
      "implementation installer kernel_driver kernels kind libc manager os probe provider providers soname "
      "declared_in packaging platform platforms provider_libraries type vendor wheel_tag wheel_tags "
      "lock_file manifest_file model_id",
      " ");
  return is_in(name, kFields);
}

/// A service's or a container's $HOME is often /root, /tmp or /usr/local. Those name nobody.
bool is_system_directory(const std::string& path) {
  static const Strings kWords = split(std::string(kSystemWords) + " root sbin", " ");
  return !is_absolute(path) || std::ranges::all_of(split(lower(path), "/\\"), [](const std::string& part) {
    return is_in(part, kWords) || part.ends_with(':');
  });
}

constexpr std::array kHomes{"/home/", "/Users/", "\\Users\\", "\\users\\"};

}  // namespace

Scrubber::Scrubber(const Snapshot& snapshot, const Knowledge& knowledge) {
  const Facts& facts = snapshot.facts;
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
  });
  homes_ = facts.homes;
  // A snapshot of 0.1.0 lists no homes, and the goal's paths may lie in others.
  if (facts.hostname == kernel().hostname)
    std::ranges::copy(listed_homes({.variables = process_variables()}), std::back_inserter(homes_));
  std::erase_if(homes_, [](const Home& home) { return is_system_directory(home.path); });
  std::ranges::stable_sort(homes_, std::greater(), [](const Home& home) { return home.path.size(); });
  for_each_text(snapshot, "", [&](std::string_view field, const std::string& text) {
    if (field == "user") add_user(text);
    if (field != "bulk") learn_names(text);
  });
  if (!facts.hostname.empty()) {
    names_.emplace(facts.hostname, kAnonymousHost);
    names_.emplace(text_after(facts.hostname, "", "."), kAnonymousHost);
  }
}

void Scrubber::learn_names(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (const Home* home = home_at(text, at)) {
      add_home(*home);
      at += home->path.size() - 1;
    }
    for (const char* homes : kHomes) {
      if (text.substr(at).starts_with(homes)) add_user(text_after(text.substr(at), homes, "/\\:;'\"\n,)"));
    }
  }
}

void Scrubber::scrub(std::string_view field, std::string& text) const {
  if (is_product_field(field)) return;
  if (field == "hostname") {
    text = text.empty() ? "" : kAnonymousHost;
  } else if ((field == "user" || field == "group") && users_.contains(text)) {
    text = names_.at(text);
  } else {
    text = without_serials(without_names(without_credentials(text)));
  }
}

void Scrubber::add_vocabulary(std::string_view text, bool is_table) {
  for (const std::string& piece : is_table ? split(text, "\"") : Strings{std::string(text)}) {
    if (is_table && contains(piece, " ")) continue;
    for (const std::string& word : split(lower(piece), kWordBreaks)) vocabulary_.insert(word);
  }
}

void Scrubber::add_user(const std::string& name) {
  if (name.empty() || name == "root" || !users_.insert(name).second) return;
  names_[name] = ++aliases_ == 1 ? kAnonymousUser : fmt::format("{}{}", kAnonymousUser, aliases_);
}

void Scrubber::add_home(const Home& home) {
  if (home_aliases_.contains(home.path)) return;
  const std::string name = base_name(home.path);
  const std::string owner = home.user.empty() || home.user == "root" ? name : home.user;
  add_user(owner);
  std::string alias = names_.contains(owner) ? names_.at(owner) : kAnonymousUser;
  if (name != "root" && users_.insert(name).second) names_[name] = alias;
  const std::string parent = !is_windows_path(home.path)
                                 ? (home.path.starts_with("/Users/") ? "/Users/" : "/home/")
                             : home.path.starts_with("\\\\") ? R"(\\server\Users\)"
                                                             : home.path.substr(0, 2) + "\\Users\\";
  // Two homes of one user must not become one directory.
  while (!taken_homes_.insert(parent + alias).second) alias += "-other";
  home_aliases_[home.path] = parent + alias;
}

const Home* Scrubber::home_at(std::string_view text, std::size_t at) const {
  const auto is_in_name = [&](std::size_t i) {
    return i < text.size() && (is_alnum(text[i]) || contains("._-", text.substr(i, 1)));
  };
  const bool may_start = text[at] == '/' || text[at] == '\\' || text.substr(at + 1).starts_with(':');
  // A compiler's flags, such as -I/path, are joined to their path.
  if (!may_start || (at > 0 && is_in_name(at - 1) && !(at > 1 && text[at - 2] == '-'))) return nullptr;
  const auto found = std::ranges::find_if(homes_, [&](const Home& home) {
    const std::size_t end = at + home.path.size();
    const bool ends_sentence = end < text.size() && text[end] == '.' && !is_in_name(end + 1);
    return same_path(text.substr(at, home.path.size()), home.path) && (!is_in_name(end) || ends_sentence);
  });
  return found == homes_.end() ? nullptr : &*found;
}

bool Scrubber::is_rare(const std::string& name) const {
  return name.size() >= kShortestRareName && !vocabulary_.contains(lower(name)) &&
         !std::ranges::all_of(name, [](char c) { return is_digit(c) || c == '.'; });
}

bool Scrubber::stands_at(std::string_view text, std::size_t at, const std::string& name) const {
  const std::size_t end = at + name.size();
  if (name.empty() || text.substr(at, name.size()) != name || (end < text.size() && is_alnum(text[end])))
    return false;
  const auto follows = [&](const char* start) { return text.substr(0, at).ends_with(start); };
  return is_rare(name) || std::ranges::any_of(kHomes, follows) || follows("hostname=");
}

std::string Scrubber::without_names(std::string_view text) const {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    if (const Home* home = home_at(text, at); home != nullptr && home_aliases_.contains(home->path)) {
      result += home_aliases_.at(home->path);
      at += home->path.size();
      continue;
    }
    const auto found =
        at > 0 && is_alnum(text[at - 1])
            ? names_.end()
            : std::ranges::find_if(names_, [&](const auto& name) { return stands_at(text, at, name.first); });
    result += found == names_.end() ? text.substr(at, 1) : found->second;
    at += found == names_.end() ? 1 : found->first.size();
  }
  return result;
}

std::string Scrubber::without_serials(std::string text) {
  static const Pattern kUuid(R"(\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b)");
  static const Pattern kGpu(R"(\b(GPU|MIG)-[0-9a-f]{4,}\b)");
  static const Pattern kMac(R"(\b[0-9a-f]{2}(?::[0-9a-f]{2}){5}\b)");
  static const Pattern kSerial(R"((\bserial(?:[ _-]?(?:number|no))? [:=] )[\w.-]+)");
  // poetry, pipenv and PDM put a hash of the project's path into an environment's name.
  static const Pattern kPathHash(
      R"(((?:pypoetry[/\\](?:Cache[/\\])?virtualenvs|share/virtualenvs|pdm[/\\]venvs)[/\\][^/\\]+)-[\w-]{8}((?:-(?:py)?[\d.]+)?(?:[/\\]|$)))");
  kPathHash.replace_all(text, R"(\1-00000000\2)");
  kUuid.replace_all(text, "00000000-0000-0000-0000-000000000000");
  kGpu.replace_all(text, R"(\1-00000000)");
  kMac.replace_all(text, "00:00:00:00:00:00");
  kSerial.replace_all(text, R"(\10)");
  return text;
}

}  // namespace ortvet
