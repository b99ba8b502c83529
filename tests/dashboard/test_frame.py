"""What surrounds the views: logging in, waiting, failing, the keyboard and the theme."""

from playwright.sync_api import expect

from support.browser import SIZES
from support.program import FIXTURES


def tab_to(tab, target):
    for _ in range(40):
        tab.page.keyboard.press("Tab")
        if target.evaluate("node => node === document.activeElement"):
            return
    raise AssertionError(f"Tab never reaches {target}")


def test_logging_in_keeps_the_page_that_was_linked(tab, serve):
    tab.tolerate(401)
    daemon = serve("--snapshot", FIXTURES / "healthy.json", env={"ORTVET_TOKEN": "secret"})
    tab.open(daemon.url, "ask?require=cpu")
    expect(tab.page.get_by_label("Token")).to_be_focused()
    tab.inspect("login")
    tab.page.keyboard.type("wrong\n")
    expect(tab.page.get_by_role("alert")).to_contain_text("token")
    tab.page.get_by_label("Token").fill("secret")
    tab.page.get_by_label("Stay logged in").check()
    tab.button("Log in").click()
    expect(tab.heading("Yes")).to_be_visible()

    second = tab.context.new_page()
    second.goto(daemon.url)
    expect(second.get_by_role("heading", name="Works", exact=True)).to_be_visible()
    tab.button("Log out").click()
    expect(tab.heading("Log in")).to_be_visible()
    assert tab.page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_a_login_link_leaves_no_token_in_the_address(tab, serve):
    daemon = serve("--snapshot", FIXTURES / "healthy.json", env={"ORTVET_TOKEN": "secret"})
    tab.page.goto(f"{daemon.url}/#token=secret")
    expect(tab.heading("Works")).to_be_visible()
    assert tab.page.url == f"{daemon.url}/#/"


def test_the_first_scan_is_waited_for(tab, serve, bare_python, stalled):
    held = []
    tab.page.route("**/api/v1/about", lambda route: held.append(route), times=1)
    with stalled():
        tab.page.goto(serve("--python", bare_python).url)
        # Until the server says what it is, the page cannot know that a scan is running.
        expect(tab.heading("Loading")).to_be_visible()
        held[0].continue_()
        expect(tab.heading("Checking this machine")).to_be_visible()
        expect(tab.main).to_contain_text("Probed 0 of 1 environment")
        tab.inspect("loading")
    expect(tab.heading("Broken")).to_be_visible()


def test_a_machine_with_no_runtime(tab, serve):
    tab.open(serve(env={"ORTVET_DISCOVER": "false"}).url)
    expect(tab.heading("No ONNX Runtime was found")).to_be_visible()
    expect(tab.heading("Nothing to run models with")).to_be_visible()
    tab.inspect("overview-empty")


def test_a_page_that_could_not_load_comes_back_by_itself(tab, serve):
    tab.tolerate("net::ERR_")
    daemon = serve("--snapshot", FIXTURES / "healthy.json")
    tab.open(daemon.url)
    assert daemon.stop() == 0
    tab.link("History").click()
    expect(tab.heading("The daemon does not answer")).to_be_visible()
    tab.inspect("offline")
    serve("--snapshot", FIXTURES / "healthy.json", listen=f"127.0.0.1:{daemon.port}")
    expect(tab.heading("History")).to_be_visible()


def test_on_a_phone_back_closes_a_dialog_and_buttons_are_large_enough(tab, healthy):
    tab.page.set_viewport_size(SIZES["phone"])
    tab.open(healthy.url).button("Export").click()
    for name in ("Close", "Switch between light and dark"):
        box = tab.page.locator(f'[aria-label="{name}"]').bounding_box()
        assert min(box["width"], box["height"]) >= 44
    tab.page.go_back()
    expect(tab.dialog).to_have_count(0)
    expect(tab.heading("Works")).to_be_visible()


def test_a_link_to_nothing(tab, healthy):
    tab.tolerate(404)
    expect(tab.open(healthy.url, "?snapshot=999").heading("Not found")).to_be_visible()
    expect(tab.open(healthy.url, "devices").heading("Not found")).to_be_visible()
    tab.inspect("not-found")


def test_the_keyboard_alone_is_enough(tab, mixed):
    keyboard = tab.open(mixed.url).page.keyboard
    keyboard.press("Tab")
    expect(tab.button("Skip to the content")).to_be_focused()
    keyboard.press("Enter")
    keyboard.press("Tab")
    expect(tab.button("Rescan")).to_be_focused()
    tab_to(tab, tab.button("Broken"))
    keyboard.press("Enter")
    expect(tab.dialog).to_contain_text("Missing libraries")
    keyboard.press("Escape")
    expect(tab.button("Broken")).to_be_focused()

    tab_to(tab, tab.link("Can it run this?"))
    keyboard.press("Enter")
    expect(tab.main).to_be_focused()
    tab_to(tab, tab.page.get_by_label("CUDA"))
    keyboard.press("Space")
    tab_to(tab, tab.page.locator("[type=file]"))
    tab_to(tab, tab.button("Check"))
    keyboard.press("Enter")
    expect(tab.page.locator(":focus").get_by_role("heading").first).to_have_text("No")


def test_a_chosen_theme_outlasts_the_visit(tab, healthy):
    tab.open(healthy.url).button("Switch between light and dark").click()
    expect(tab.open(healthy.url).page.locator("html")).to_have_css("color-scheme", "dark")


def test_nothing_comes_from_elsewhere(tab, healthy):
    asked = []
    tab.page.on("request", lambda request: asked.append(request.url))
    policy = tab.page.goto(healthy.url).headers["content-security-policy"]
    tab.settle()
    assert {url.startswith(f"{healthy.url}/") for url in asked} == {True}
    assert ("default-src 'none'" in policy, "unsafe" in policy) == (True, False)
