#include "render/text_facts.h"

#include "render/fact_rows.h"

namespace ortvet {
namespace {

constexpr std::size_t kFactIndent = 15;

class FactWriter {
 public:
  FactWriter(const Report& report, bool verbose, Page& page)
      : report_(report), verbose_(verbose), page_(page) {}

  void write() {
    for (const ModelSummary& model : report_.models) {
      if (verbose_ || find_by(report_.tried_models, &TriedModel::model, model.name) == nullptr)
        write_model(model);
    }
    Strings irrelevant;
    for (const EnvironmentVerdict& environment : report_.environments) {
      if (is_irrelevant(&environment)) {
        irrelevant.push_back(environment.path);
      } else {
        write_environment(environment);
      }
    }
    page_.gap();
    if (!irrelevant.empty())
      page_.paragraph(0, counted(irrelevant.size(), "Python") + " without ONNX Runtime", Ink::bold);
    for (const std::string& path : irrelevant) page_.paragraph(2, path, Ink::faint);
    if (report_.image) {
      write_image(*report_.image);
    } else if (!report_.host.is_target_platform && (verbose_ || !report_.run) &&
               (report_.findings.empty() || !report_.findings.front().log || !report_.environments.empty())) {
      write_host(report_.host);
    }
  }

 private:
  void write_installs(const std::vector<InstallVerdict>& verdicts) {
    Strings unjudged;
    std::size_t routine = 0;
    for (const InstallVerdict& verdict : verdicts) {
      if (verdict.is_routine && !verbose_) {
        ++routine;
        continue;
      }
      const std::string reason = verdict.reason.value_or("");
      if (verdict.state == InstallState::not_judged) {
        unjudged.push_back(verdict.requirement +
                           (verdict.suggestion.empty() ? "" : " (did you mean " + verdict.suggestion + "?)"));
        continue;
      }
      const bool pinned = verdict.version && verdict.requirement.ends_with("==" + *verdict.version);
      const std::string what =
          listed({verdict.requirement, verdict.version && !pinned ? "(" + *verdict.version + ")" : "",
                  verdict.needed_by ? "for " + *verdict.needed_by : ""},
                 " ");
      const bool bad = verdict.state == InstallState::none || verdict.state == InstallState::source;
      page_.row(fmt::format("  {}", verdict.state == InstallState::source ? "compiled"
                                    : verdict.state == InstallState::none ? "no wheel"
                                                                          : name_of(verdict.state)),
                bad ? Ink::red : Ink::faint, kFactIndent, listed({what, reason}, ": "));
    }
    if (routine > 0) fact("wheel", counted(routine, "other package"));
    fact("not judged", listed(unjudged));
  }

  void fact(std::string_view label, const std::string& text) {
    if (!text.empty())
      page_.row(label.empty() ? "" : fmt::format("  {}", label), Ink::faint, kFactIndent, text);
  }

  void write_lines(const FactLines& lines) {
    for (const FactLine& line : lines) {
      if (verbose_ || !line.is_verbose) fact(line.label, line.text());
    }
  }

  void write_environment(const EnvironmentVerdict& environment) {
    page_.gap();
    const bool several = report_.environments.size() > 1;
    page_.row(environment.path, Ink::bold, 0, several ? fmt::format("({})", name_of(environment.status)) : "",
              ink_of(environment.status));
    write_lines(environment_facts(environment, report_.host, verbose_));
    write_installs(environment.install);
    if (!environment.install.empty()) fact("as of", report_.knowledge_date);
    if (const auto& build = environment.build) {
      fact("build", "ONNX Runtime " + build->version);
      page_.command(kFactIndent, build->command);
      fact("wheel", build->wheel.value_or(""));
    }
  }

  void write_image(const ImageSummary& image) {
    const System& system = report_.host.system;
    page_.paragraph(0, "Image", Ink::bold);
    fact("name", listed({image.name, image.platform,
                         image.layer_count > 0 ? counted(static_cast<std::size_t>(image.layer_count), "layer")
                                               : ""}));
    fact("system", listed({system.distribution, listed({system.libc, system.libc_version}, " ")}));
    fact("starts", image.program);
    if (!image.host) return;
    page_.gap();
    page_.paragraph(0, "Host", Ink::bold);
    fact("name", listed({image.host->hostname, image.host->architecture}));
    write_lines(device_facts(report_.host));
  }

  void write_host(const HostSummary& host) {
    page_.gap();
    page_.paragraph(0, "Machine", Ink::bold);
    for (const auto facts_of : {system_facts, cpu_facts, device_facts, tool_facts})
      write_lines(facts_of(host));
  }

  void write_model(const ModelSummary& model) {
    page_.gap();
    page_.paragraph(0, model.name, Ink::bold);
    write_lines(model_facts(model));
  }

  const Report& report_;
  bool verbose_;
  Page& page_;
};

}  // namespace

void write_facts(const Report& report, bool verbose, Page& page) {
  FactWriter(report, verbose, page).write();
}

}  // namespace ortvet
