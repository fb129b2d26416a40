from pathlib import Path

import pytest

from support.page_object import BrowserTab


def start_chromium(webdriver, find_tool, download_directory):
    options = webdriver.ChromeOptions()
    options.binary_location = find_tool("chromium")
    options.enable_bidi = True
    # Chromium's sandbox does not start in a container, and only the generated page is opened.
    for argument in "--headless", "--disable-gpu", "--no-sandbox":
        options.add_argument(argument)
    preferences = {"download.default_directory": str(download_directory)}
    options.add_experimental_option("prefs", preferences)
    return webdriver.Chrome(options, webdriver.ChromeService(find_tool("chromedriver")))


def start_firefox(webdriver, find_tool, download_directory):
    options = webdriver.FirefoxOptions()
    options.binary_location = find_tool("firefox-esr")
    options.enable_bidi = True
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)  # use browser.download.dir
    options.set_preference("browser.download.dir", str(download_directory))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(find_tool("geckodriver")))


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser_tab(request, find_tool, tmp_path_factory):
    """Start a browser. Selenium gets explicit browser and driver paths, so it downloads nothing."""
    webdriver = pytest.importorskip("selenium.webdriver")
    start_browser = start_chromium if request.param == "chromium" else start_firefox
    download_directory = tmp_path_factory.mktemp("downloads")
    with start_browser(webdriver, find_tool, download_directory) as driver:
        driver.set_script_timeout(120)
        yield BrowserTab(driver, download_directory)


@pytest.fixture
def open_page(cli, browser_tab):
    """Yield a function that runs a command with --html and opens the page.

    The test fails if the page throws an error or requests any other resource.
    """

    def assert_no_page_errors():
        assert not browser_tab.run_script("return window.pageErrors")

    def generate_and_open(*args, input=None, window_size=(960, 780), fragment="", wait=True):
        assert_no_page_errors()
        cli(*args, "--html", "page.html", input=input)
        browser_tab.open_url(Path("page.html").resolve().as_uri() + fragment, window_size)
        if wait:
            browser_tab.wait_until_idle()
        return browser_tab

    yield generate_and_open
    try:
        assert_no_page_errors()
    finally:
        browser_tab.open_url("about:blank")
