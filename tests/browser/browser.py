"""Headless Chromium, for the page's tests and its benchmark."""

import json
import shutil
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service


def start_chromium() -> Any:
    options = webdriver.ChromeOptions()
    # Its sandbox cannot run as root, and a container's /dev/shm is small. It resolves no name.
    for flag in (
        "--headless=new",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--disable-gpu",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def set_screen(browser: Any, width: int, height: int, theme: str, scale: float = 1) -> None:
    screen = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": width < 600}
    media = {"features": [{"name": "prefers-color-scheme", "value": theme}]}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)


def take_requests(browser: Any) -> list[str]:
    """The addresses that pages have asked for since the last call."""
    events = (json.loads(entry["message"])["message"] for entry in browser.get_log("performance"))
    return [
        event["params"]["request"]["url"]
        for event in events
        if event["method"] == "Network.requestWillBeSent"
    ]
