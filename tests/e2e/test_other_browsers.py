"""Smoke tests in Firefox and WebKitGTK, through Selenium. docs/architecture.md lists what they need."""

import base64
import os
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.page_actions import DISPATCH_FILE_EVENT, WAIT_UNTIL_CACHED
from tests.support.synthetic_inputs import (
    CUSTOM_SYMBOL,
    FRACTION,
    FRACTION_LATEX,
    SYMBOLS,
    encode_image,
    render_formula,
    transform_strokes,
)

pytestmark = pytest.mark.full
ELEMENT = "document.querySelector('ink-math')"


def find_executable(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"{names[0]} is not on PATH"
    return path


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = find_executable("firefox-esr", "firefox")
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(find_executable("geckodriver"))) as driver:
        yield driver


@pytest.fixture
def webkit():
    command = [find_executable("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as xvfb:
        environment = os.environ | {"DISPLAY": f":{xvfb.stdout.readline().strip()}"}
        try:
            with webdriver.WebKitGTK(
                service=webdriver.WebKitGTKService(find_executable("WebKitWebDriver"), env=environment)
            ) as driver:
                yield driver
        finally:
            xvfb.terminate()


@pytest.mark.parametrize("name", ["firefox", "webkit"])
def test_draw_teach_paste_and_edit_a_formula_offline(name, request, server):
    driver = request.getfixturevalue(name)
    driver.set_script_timeout(60)

    def wait_until(condition):
        WebDriverWait(driver, 60).until(lambda _: driver.execute_script(f"return {condition}"), condition)

    def find_in_shadow_root(selector):
        wait_until(expression := f"{ELEMENT}.shadowRoot?.querySelector('{selector}')")
        return driver.execute_script(f"return {expression}")

    def draw_symbol(symbol):
        driver.execute_script(f"{ELEMENT}.clear()")
        canvas_rect, actions = find_in_shadow_root("canvas").rect, ActionBuilder(driver, duration=0)
        for stroke in transform_strokes(symbol, canvas_rect["x"] + 40, canvas_rect["y"] + 40, 160):
            actions.pointer_action.move_to_location(*map(round, stroke[0])).pointer_down()
            for point in stroke[1:]:
                actions.pointer_action.move_to_location(*map(round, point))
            actions.pointer_action.pointer_up()
        actions.perform()

    def paste_image(latex):
        data = base64.b64encode(encode_image(render_formula(latex))).decode()
        driver.execute_script(f"({DISPATCH_FILE_EVENT})(arguments[0])", ["paste", "a.png", "image/png", data])
        wait_for_value(latex)

    def wait_for_value(latex):
        wait_until(f"{ELEMENT}.value === {latex!r}")

    driver.get(server.url)
    draw_symbol(SYMBOLS["\\alpha"])
    wait_for_value("\\alpha")
    draw_symbol(CUSTOM_SYMBOL)
    find_in_shadow_root(".other").click()
    find_in_shadow_root("dialog input").send_keys("\\myop\ue007")
    wait_for_value("\\myop")
    wait_until("navigator.serviceWorker.controller !== null")
    paste_image("\\xi")
    assert driver.execute_script(f"return ({WAIT_UNTIL_CACHED})(['picture-', 'formula-', 'latex-parser-'])")
    server.is_down = True
    driver.get(server.url)
    draw_symbol(CUSTOM_SYMBOL)
    wait_for_value("\\myop")
    paste_image("\\lambda")

    driver.execute_script(f"{ELEMENT}.mode = 'formula'")
    draw_symbol(transform_strokes(FRACTION, -40, -30, 62))
    wait_for_value(FRACTION_LATEX)
    find_in_shadow_root("[contenteditable]").send_keys(Keys.END, "+y")
    wait_for_value(f"{FRACTION_LATEX}+y")
    wait_until(f"{ELEMENT}.shadowRoot.querySelector('.preview').textContent.endsWith('y')")
