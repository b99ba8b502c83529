// What the ways of starting a child share.
#pragma once

#include "platform/process.h"
#include "platform/windows/win32.h"

namespace ortvet {

/// Quotes the words so that the C runtime's parser returns the same words.
std::wstring command_line(const Strings& words);

/// Adds how the process ended.
Outcome with_status(Outcome outcome, const Descriptor& process);

}  // namespace ortvet
