// Prometheus's text format, version 0.0.4.
#pragma once

#include "ortvet/events.h"

namespace ortvet {

inline constexpr const char* kPrometheusMediaType = "text/plain; version=0.0.4; charset=utf-8";

class Exposition {
 public:
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  /// Starts a metric, whose name gets the prefix "ortvet_". A name that ends in "_total" is a counter.
  void metric(const std::string& name, const std::string& help);
  /// A second sample with the same labels is dropped, as Prometheus would refuse the whole scrape.
  void sample(const Pairs& labels, double value);
  /// Writes one sample for each status. The current status has the value 1.
  void status(Pairs labels, Status present);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::string name_;
  Strings samples_;
};

/// The verdict, and the environments, providers and findings behind it.
void expose(const Report& report, Exposition& out);

void expose(const FleetReport& fleet, Exposition& out);
/// A hub's policies, by profile.
void expose(const std::map<std::string, FleetReport>& policies, Exposition& out);
void expose(const std::vector<WebhookState>& webhooks, Exposition& out);

}  // namespace ortvet
