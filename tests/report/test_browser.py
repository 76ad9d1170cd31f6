"""The pages as headless Chromium lays them out, on a phone's width and on a desktop's."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from memetic.report.comparison_page import comparison_page
from memetic.report.page import selection_page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")]

TITLE = "</title><script>alert(1)</script>&amp; é" + "long" * 30
FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync --dump-dom"
PROBE = """<script>onload = () => {
  const seen = [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    const box = element => element.getBoundingClientRect();
    return {
      name: page.querySelector("header b").textContent,
      cells: all("th").map(cell => cell.textContent),
      active: all("script, [onerror], [src]:not(.plot)").length,
      fetched: frame.contentWindow.performance.getEntriesByType("resource").length,
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      plots: all(".plot").map(plot => [box(plot).width, plot.naturalHeight]),
    };
  });
  document.body.textContent = JSON.stringify(seen);
}</script>"""


@pytest.fixture(scope="module")
def views(plane, crowd, comparison, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    pages = [
        selection_page(plane.selection, plane.X, plane.y, title=TITLE, feature_names=[TITLE, "<img src=x>"]),
        comparison_page(comparison, plane.X, plane.y, title=TITLE),
        selection_page(crowd.selection, crowd.X, crowd.y, title=TITLE),
    ]
    frames = [f'<iframe width={width} srcdoc="{html.escape(p)}"></iframe>' for p in pages for width in (360, 1200)]
    (folder / "probe.html").write_text(PROBE + "".join(frames))
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [
        CHROMIUM,
        *FLAGS.split(),
        *as_root,
        f"--user-data-dir={folder}/profile",
        (folder / "probe.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert len(seen) == len(frames)
    return seen


def test_hostile_labels_and_file_names_stay_text(views, plane):
    assert all(view["name"] == TITLE and not view["active"] for view in views)
    assert set(plane.selection.classes) <= set(views[0]["cells"])


def test_a_page_fetches_nothing(views):
    assert not any(view["fetched"] for view in views)


def test_nothing_spills_off_the_screen(views):
    assert not any(view["overflow"] for view in views)


def test_every_plot_has_room_and_the_data_is_drawn(views):
    for view in views:
        assert len(view["plots"]) >= 5
        assert all(width > 120 for width, _ in view["plots"])
        assert view["plots"][-1][1] > 0
