// An event as the body of Slack's incoming webhooks, which Mattermost, Rocket.Chat and Discord also accept.
//
// Each of them has its own way to escape text, but none acts on a mention or a link in a code span. So every
// text that a device could have chosen is in one.
#pragma once

#include "ortvet/events.h"

namespace ortvet {

std::string slack_message(const Event& event);
std::string slack_message(const EventSummary& summary);

}  // namespace ortvet
