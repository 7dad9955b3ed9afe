"""Firefox and WebKit as Linux distributions ship them. Playwright drives only its own builds, so this uses Selenium.

Each driver is named by its path, so Selenium never starts its manager, which downloads and sends statistics.
"""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver

# Nothing but the page may use the network.
QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.safebrowsing.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # No DNS over HTTPS either.
    "toolkit.telemetry.enabled": False,
}


def program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")


def geckodriver(folder):
    """Debian has no package for it, so CI takes conda-forge's."""
    if os.environ.get("CI") and not shutil.which("geckodriver"):
        prefix = folder / "geckodriver"
        command = [program("micromamba"), "create", "-qy", "-p", prefix, "-c", "conda-forge", "geckodriver"]
        subprocess.run(command, check=True)
        return str(prefix / "bin" / "geckodriver")
    return program("geckodriver")


def private_environment(folder):
    """The browser's settings and caches stay out of the user's own."""
    return (
        os.environ | {f"XDG_{kind}_HOME": str(folder) for kind in ("CACHE", "CONFIG", "DATA")} | {"HOME": str(folder)}
    )


@contextmanager
def firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    for name, value in QUIET_FIREFOX.items():
        options.set_preference(name, value)
    service = webdriver.FirefoxService(geckodriver(folder), env=private_environment(folder))
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextmanager
def virtual_display():
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1200x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as screen:
        try:
            yield f":{int(screen.stdout.readline())}"
        finally:
            screen.terminate()


@contextmanager
def webkit(folder):
    """WebKitGTK's MiniBrowser, which has no updates or telemetry, and no headless mode."""
    path = program("WebKitWebDriver")
    with virtual_display() as display:
        environment = private_environment(folder) | {"DISPLAY": display, "GDK_BACKEND": "x11"}
        environment["WEBKIT_DISABLE_DMABUF_RENDERER"] = "1"  # The display has no graphics card.
        service = webdriver.WebKitGTKService(path, env=environment)
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
            yield driver
