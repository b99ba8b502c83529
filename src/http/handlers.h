// routes.cpp says what each of these answers.
#pragma once

#include "http/service.h"

namespace ortvet {

using Handler = Result<Response>(const Request& request, Service& service);

Handler answer_report;
Handler post_explain;
Handler post_platforms;

Handler get_snapshots;
Handler get_snapshot;
Handler answer_diff;

Handler post_scan;
Handler get_scan;
Handler get_daemon_metrics;

Handler answer_fleet_question;
Handler answer_devices;
Handler get_regressions;
Handler get_labels;
Handler get_hub_metrics;

Handler get_events;
Handler get_webhooks;
Handler get_policies;

Handler post_enrolment;
Handler post_device_snapshot;
Handler post_heartbeat;
Handler get_device;
Handler delete_device;
Handler post_token;

Handler get_page;
Handler get_health;
Handler get_about;
Handler get_findings;
Handler get_openapi;

/// Why a daemon cannot store its scans, if it cannot.
Result<> check_history(Service& service);
/// Makes the device unknown, since the hub now knows that it lacks the device's newest facts.
void note_refused_snapshot(const Request& request, Service& service, const Error& error, std::int64_t began);

}  // namespace ortvet
