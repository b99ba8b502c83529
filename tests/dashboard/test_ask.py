from playwright.sync_api import expect

from dashboard.curl import curl_line, typed
from support.models import model


def test_a_provider_question_its_curl_line_and_its_link(tab, new_tab, ortvet, healthy):
    tab.open(healthy.url).link("Can it run this?").click()
    expect(tab.heading("Say what you need")).to_be_visible()
    tab.inspect("ask-empty")
    tab.page.get_by_label("CPU", exact=True).check()
    tab.button("Check").click()
    expect(tab.heading("Yes")).to_be_visible()
    assert typed(ortvet, curl_line(tab)).returncode == 0

    tab.page.get_by_label("CUDA").check()
    tab.page.get_by_label("Training").check()
    tab.button("Check").click()
    expect(tab.heading("No")).to_be_visible()
    expect(tab.section("Findings")).to_contain_text("training")
    expect(tab.button("Not installed")).to_be_visible()
    tab.inspect("ask-providers")
    refused = typed(ortvet, curl_line(tab))
    assert (refused.returncode, "ep.not-in-build" in refused.stdout) == (22, True)

    other = new_tab()
    other.page.goto(tab.page.url)
    expect(other.verdict).to_have_text(tab.verdict.text_content())
    expect(other.page.get_by_label("CUDA")).to_be_checked()
    tab.page.go_back()
    expect(tab.heading("Yes")).to_be_visible()


def test_a_dropped_model_and_a_curl_line_that_survives_its_name(tab, new_tab, ortvet, serve, healthy_python):
    name, content = "-it's [v2] $(new).onnx", model(ir=99)
    daemon = serve("--python", healthy_python, env={"ORTVET_TOKEN": "secret"})
    tab.open(daemon.url, "ask", token="secret").drop(name, content)
    tab.button("Check").click()
    expect(tab.verdict).to_contain_text("IR 99")
    expect(tab.section("Model")).to_contain_text("Relu")
    tab.inspect("ask-model")

    line = curl_line(tab)
    assert "secret" not in line + tab.copied(tab.button("Copy a link to this page"))
    (ortvet.cwd / name).write_bytes(content)
    assert f"{name} is IR 99" in typed(ortvet, line, {"ORTVET_TOKEN": "secret"}).stdout

    other = new_tab().open(daemon.url, tab.page.url.partition("#/")[2], token="secret")
    expect(other.main).to_contain_text(f"This question is about {name}")
    expect(other.verdict).to_have_count(0)


def test_packages_get_a_verdict_each(tab, ortvet, healthy):
    field = tab.open(healthy.url, "ask").page.get_by_label("Packages to install")
    field.fill("onnxruntime==1.17.3 'numpy>=2' left-pad")
    field.press("Enter")
    expect(tab.section("Packages").get_by_role("row").locator(".badge")).to_have_text(
        ["Has a wheel", "Installed", "Not judged"]
    )
    tab.inspect("ask-install")
    assert "ort.numpy-abi" in typed(ortvet, curl_line(tab)).stdout


def test_build_flags_get_a_recipe(tab, healthy):
    tab.open(healthy.url, "ask").page.get_by_text("Build from source").click()
    tab.page.get_by_label("Flags of build.sh").fill("--use_cuda --build_wheel")
    tab.page.get_by_label("ONNX Runtime version").fill("1.19.2")
    tab.button("Check").click()
    expect(tab.section("Build recipe").locator("pre")).to_contain_text("./build.sh --use_cuda --build_wheel")
    expect(tab.section("What to do")).to_contain_text("By hand")
    tab.inspect("ask-build")


def test_replacing_a_local_build_in_a_constructed_snapshot_is_marked_as_risky(tab, serve_constructed):
    def build_locally(facts):
        for package in facts["environments"][0]["packages"]:
            package["direct"] = package["name"] == "onnxruntime"

    tab.open(serve_constructed(build_locally).url, "ask?require=training")
    expect(tab.section("What to do").locator(".badge")).to_have_text(["By hand", "Caution"])


def test_the_answer_is_for_the_environment_that_is_picked(tab, mixed, healthy_python):
    tab.open(mixed.url, "ask?strict=true")
    expect(tab.heading("No")).to_be_visible()
    tab.page.get_by_role("combobox", name="Environment").select_option(label=str(healthy_python))
    tab.button("Check").click()
    expect(tab.heading("Yes")).to_be_visible()


def test_a_typo_in_a_link_is_refused_and_not_dropped(tab, healthy):
    tab.tolerate(400)
    tab.open(healthy.url, "ask?require=cudda")
    expect(tab.page.get_by_role("alert")).to_contain_text("Cannot require 'cudda'")
    tab.inspect("ask-refused")
    tab.page.get_by_label("cudda").uncheck()
    tab.button("Check").click()
    expect(tab.heading("Yes")).to_be_visible()
