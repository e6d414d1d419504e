"""The page that a run serves."""

import os
import re
import subprocess

from browser import set_screen
from page_case import KSWEEP, PATIENCE_S, SCRATCH, TESTS, PageCase, write_campaign

SORT_AND_OPEN_A_ROW = """
    document.getElementById("results-sort-time").click();
    document.querySelector(".opener button").click();
    document.getElementById("results-sort-time").focus();
"""
PLACE = """
    const focused = document.activeElement;
    const open = document.querySelector("[aria-expanded=true]");
    return [focused.id, open.id, focused.getBoundingClientRect().top];
"""


class Live(PageCase):
    def start_held_run(self):
        """It stops at its third instance until the gate is removed; see ladder.c."""
        self.gate = SCRATCH / "gate"
        self.gate.touch()
        campaign = {
            "family": str(TESTS / "cluster/family/ladder.yaml"),
            "parameters": {"step": {"min": 2, "max": 13}},
            "shapes": [{"n": 64}],
        }
        flags = ["--device", "cpu", "--timeout", "10m", "--http", "0", "--out", SCRATCH / "live"]
        self.run_process = subprocess.Popen(
            [KSWEEP, "run", write_campaign("live", campaign), *flags],
            env={**os.environ, "NODE_HOME": str(SCRATCH)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(self.run_process.communicate)
        self.addCleanup(self.run_process.kill)
        return re.search(r"http://\S+", self.run_process.stderr.readline())[0]

    def test_new_results_arrive_without_moving_the_reader(self):
        set_screen(self.browser, 1300, 400, "light")
        self.open(f"{self.start_held_run()}#view=ranking")
        self.until(lambda: (SCRATCH / "held").exists() and self.texts("#results tbody tr"))
        self.assertIn("Live", self.texts("#live")[0])
        self.assertIn("best so far", self.texts(".answer")[0])
        self.script(SORT_AND_OPEN_A_ROW)
        before = self.script(PLACE)

        self.gate.unlink()
        self.until(lambda: "Ended" in self.texts("#live")[0])
        self.assertIn("The winner takes", self.texts(".answer")[0])
        self.assertEqual(len(self.column("results", "Rank")), 12)
        self.assertEqual(self.texts("#results [aria-sort]"), ["Time"])
        after = self.script(PLACE)
        self.assertEqual(after[:2], before[:2])
        self.assertAlmostEqual(after[2], before[2], delta=1)
        self.assertEqual(self.run_process.wait(PATIENCE_S), 0)
