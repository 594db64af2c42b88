"""Take the pictures of docs/tutorial.md from the real page: python scripts/tutorial_pictures.py

It needs Playwright, and Chromium on PATH.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).parent.parent
WIDTH, COLOURS = 1000, 256  # enough for text and plots, at a tenth of the size


def picture(page: Page, name: str, text: str, height: int, top: int = 0) -> None:
    page.get_by_text(text).first.wait_for()
    page.locator(".working").first.wait_for(state="detached")
    page.mouse.move(0, 0)
    shot = page.screenshot(full_page=True, clip={"x": 0, "y": top, "width": WIDTH, "height": height})
    small = Image.open(io.BytesIO(shot)).convert("RGB").quantize(COLOURS)
    small.save(ROOT / "docs" / "pictures" / f"{name}.png", optimize=True)


def walk(page: Page) -> None:
    def press(name: str, role: str = "button") -> None:
        page.get_by_role(role, name=name, exact=True).first.click()

    press("Try the practice study")
    press("Draw the sample")
    picture(page, "overview", "200 documents to go", 645)
    press("Let a stand-in code the rest")
    page.get_by_text("Have a second person").wait_for()
    press("Codebook", "link")
    press("Add a label")
    page.get_by_label("Name", exact=True).fill("sleep")
    page.get_by_label("Definition").fill("Sleeping badly, or lying awake at night.")
    picture(page, "codebook", "The nearest 8", 610, top=135)
    press("Discard changes")
    press("Findings", "link")
    picture(page, "findings", "200 in the coded sample", 715, top=285)
    press("All studies", "link")
    press("New study", "link")
    page.set_input_files("#files", ROOT / "examples" / "coded.csv")
    picture(page, "files", "Together", 565, top=130)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        command = [sys.executable, "-m", "notelens", "review", "--no-browser"]
        environment = os.environ | {"NOTELENS_STUDIES": folder, "NOTELENS_MODELS": folder}
        with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as server:
            try:
                assert server.stdout
                browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
                tab = browser.new_page(viewport={"width": WIDTH, "height": 800})
                tab.set_default_timeout(180_000)
                tab.goto(server.stdout.readline().strip())
                walk(tab)
            finally:
                server.terminate()
