// How project managers spell versions, platforms and sources, turned into the terms of PEP 440 and PEP 508.
#pragma once

#include "core/strings.h"

namespace ortvet {

/// "^1.2" becomes ">=1.2,<2", and "1.2.3" becomes "==1.2.3". PEP 440 has no "or", so alternatives with "||"
/// become the one range that holds them all. Empty if the text is no constraint.
std::optional<std::string> specifier_of_poetry(std::string_view constraint);
/// The exact marker for a Poetry constraint on Python.
std::optional<std::string> marker_of_poetry_python(std::string_view constraint);

/// "=1.26" becomes "==1.26.*". A build string is dropped. So is a version that PEP 440 cannot express.
std::string specifier_of_conda(std::string_view version);
/// For a platform such as "linux-64", or a family such as "win" or "unix".
std::string marker_of_conda_platform(std::string_view platform);

/// Either may be empty.
std::string both_markers(const std::string& one, const std::string& other);

/// The last part of a path or a URL, without the query.
std::string file_name_in(std::string_view location);
/// Whether an index is the default one or a mirror of it. Those serve the path /simple, and the indexes of
/// special builds serve other paths.
bool is_default_index(std::string_view url);

bool is_package_name(std::string_view name);

}  // namespace ortvet
