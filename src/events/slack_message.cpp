#include "events/slack_message.h"

#include "core/json_codec.h"

namespace ortvet {
namespace {

// Discord refuses a message of more than 2,000 characters.
constexpr std::size_t kMaxMessageBytes = 1900;
constexpr std::size_t kMaxQuotedBytes = 300;

std::string as_code(const std::string& text) {
  std::string safe =
      printable(text.size() <= kMaxQuotedBytes ? text : text.substr(0, kMaxQuotedBytes) + "...");
  for (const auto& [from, to] :
       {std::pair("`", "'"), std::pair("&", "&amp;"), std::pair("<", "&lt;"), std::pair(">", "&gt;")})
    safe = replace_all(std::move(safe), from, to);
  return "`" + safe + "`";
}

std::string what_happened(EventKind kind, const std::optional<std::string>& profile) {
  return std::string(kind == EventKind::silent ? "went silent" : name_of(kind)) +
         (profile ? " on the profile " + as_code(*profile) : "");
}

void add_details(EventKind kind, const std::vector<DeviceCause>& causes,
                 const std::optional<std::string>& change, Strings& lines) {
  for (const DeviceCause& cause : causes)
    lines.push_back((kind == EventKind::recovered ? "No longer: " : "Cause: ") + as_code(cause.title));
  if (change) lines.push_back("Change: " + as_code(*change));
}

std::string message_of(const Strings& lines) {
  std::string text = lines.front();
  for (const std::string& line : std::span(lines).subspan(1)) {
    const bool fits = text.size() + line.size() < kMaxMessageBytes;
    text += "\n" + (fits ? line : "...");
    if (!fits) break;
  }
  return dump_json(Json{{"text", text}, {"unfurl_links", false}});
}

}  // namespace

std::string slack_message(const Event& event) {
  Strings lines{fmt::format("ortvet event {}: {} {}.", event.id, as_code(event.device.name),
                            what_happened(event.kind, event.profile))};
  add_details(event.kind, event.causes, event.change, lines);
  return message_of(lines);
}

std::string slack_message(const EventSummary& summary) {
  Strings lines{fmt::format("ortvet summary {}: {} on {}, from event {} to event {}.", summary.id,
                            counted(static_cast<std::size_t>(summary.events), "more event"),
                            counted(static_cast<std::size_t>(summary.devices), "device"), summary.first,
                            summary.last)};
  for (const EventGroup& group : summary.groups) {
    lines.push_back(
        fmt::format("{} {}, such as {}.", counted(static_cast<std::size_t>(group.events), "device"),
                    what_happened(group.kind, group.profile), as_code(group.examples.at(0).name)));
    add_details(group.kind, group.causes, group.change, lines);
  }
  return message_of(lines);
}

}  // namespace ortvet
