"""What the page's tests share: one browser, stores and their pages, and acting as a reader does."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from browser import set_screen, start_chromium, take_requests
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

TESTS = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ["KS_TEST_BUILD"])
KSWEEP = BUILD / "ksweep"
TILES = str(TESTS / "browser/family/tiles.yaml")
VIEWS = "summary ranking parameters heatmap roofline failures workers provenance".split()
PATIENCE_S = 120

SCRATCH = Path(tempfile.mkdtemp(prefix="ksweep-test-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
os.environ.update(dict.fromkeys(["XDG_CACHE_HOME", "KSWEEP_LOCK_DIR", "TMPDIR"], str(SCRATCH)))


@functools.cache
def the_browser():
    browser = start_chromium()
    atexit.register(browser.quit)
    return browser


def ksweep(*arguments):
    return subprocess.run([KSWEEP, *arguments], check=True, capture_output=True).stdout


def write_campaign(name, campaign):
    path = SCRATCH / f"{name}.json"
    path.write_text(json.dumps(campaign))
    return path


def invent_store(name, campaign, models=1):
    arguments = [write_campaign(name, campaign), SCRATCH / name, str(models)]
    subprocess.run([BUILD / "invent-store", *arguments], check=True)
    return SCRATCH / name


def write_page(store):
    path = store.with_suffix(".html")
    path.write_bytes(ksweep("report", store, "--format", "html"))
    return path.as_uri()


def json_report(store):
    return json.loads(ksweep("report", store, "--format", "json"))


class PageCase(unittest.TestCase):
    """Each test also fails if the console has a message, or the page asks for anything else."""

    def setUp(self):
        self.browser = the_browser()
        self.opened = []
        self.browser.get("about:blank")
        set_screen(self.browser, 1300, 900, "light")
        self.browser.get_log("browser")
        take_requests(self.browser)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])
        allowed = (*self.opened, "data:,", "about:blank")
        self.assertEqual([u for u in take_requests(self.browser) if not u.startswith(allowed)], [])

    def open(self, url):
        self.opened.append(url.split("#")[0])
        self.browser.get(url)

    def script(self, code, *arguments):
        return self.browser.execute_script(code, *arguments)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        code = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return [text.replace("\u00a0", " ") for text in self.script(code, selector)]

    def until(self, condition):
        return WebDriverWait(self.browser, PATIENCE_S, 0.05).until(lambda _: condition())

    def navigate(self, action):
        """Does what changes the address, and waits until the page has followed."""
        self.script("hasMoved = false; addEventListener('hashchange', () => (hasMoved = true))")
        action()
        self.until(lambda: self.script("return hasMoved"))

    def go(self, view):
        self.navigate(self.find(f"#view-{view}").click)

    def choose(self, picker, text):
        Select(self.find(f"#{picker}")).select_by_visible_text(text)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def focused(self):
        return self.script("return document.activeElement.id")

    def column(self, table, title):
        place = self.texts(f"#{table} thead tr > *").index(title) + 1
        return self.texts(f"#{table} tbody tr:not(.detail) > :nth-child({place})")
