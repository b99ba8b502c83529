// Which proofs to attempt: each provider on its default device, and some providers on other devices too.
#pragma once

#include "probes/context.h"
#include "probes/loader/linkage.h"
#include "probes/runtime/child.h"

namespace ortvet {

struct Attempt : ProofSetup {
  /// The provider's own library, if it has one.
  std::string library;
  /// As in Proof.
  std::optional<std::string> requested_device;
  /// The kind of device that the provider's options choose.
  std::optional<std::string> chosen_device;
};

/// One attempt for each provider in the build except the CPU's, and with `with_plugins` for each plugin.
std::vector<Attempt> default_attempts(const LinkageScope& scope, const Runtime& runtime, bool with_plugins);

/// The attempts on other devices, after the `first` attempt gave this `proof`. They are for the devices that
/// the target names, and for the kinds of device that the provider can choose and that this machine may have.
/// Further GPUs are left alone unless they are named, because a proof takes memory on each.
std::vector<Attempt> device_attempts(const LinkageScope& scope, const Runtime& runtime, const Target& target,
                                     const Attempt& first, const Proof& proof);

/// The attempt that gave this proof. Empty if the environment no longer has the provider.
std::optional<Attempt> attempt_of(const LinkageScope& scope, const Runtime& runtime, const Proof& proof);

/// The steps that make the attempt's provider ready for a session.
Strings preparing_steps(const RuntimeChild& child, const Attempt& attempt, bool preloads);

}  // namespace ortvet
