"""Pages of campaigns that are hostile, tiny, vast or empty of winners."""

import json
import sqlite3

from page_case import (
    SCRATCH,
    TESTS,
    TILES,
    VIEWS,
    PageCase,
    invent_store,
    json_report,
    ksweep,
    write_page,
)

SHAPE = {"m": 64, "n": 64, "k": 64}
ONE_TILE = {
    "block_m": 32,
    "block_n": 32,
    "block_k": 32,
    "stages": 2,
    "swizzle": 1,
    "pipeline": "plain",
}


def change(store, statements):
    database = sqlite3.connect(store / "ksweep.db")
    database.executescript(statements)
    database.executescript("UPDATE store SET seal = NULL")
    database.close()


class Extremes(PageCase):
    def read_every_view(self):
        """Their texts, with the first row of each table open."""
        texts = {}
        for view in VIEWS:
            self.go(view)
            self.script("document.querySelector('.opener button')?.click()")
            texts[view] = self.texts("main")[0]
            self.assertNotRegex(texts[view], r"NaN|undefined|null|Infinity|\[object", view)
            self.assertEqual(self.texts("main :is(img, script, b:empty, [onload], [onerror])"), [])
        return texts

    def test_hostile_names_are_shown_as_text(self):
        store = SCRATCH / "names"
        ksweep("run", TESTS / "cli/families/names.yaml", "--device", "cpu", "--out", store)
        change(store, "UPDATE devices SET worker = CAST(x'3c693eff' AS TEXT)")
        self.open(write_page(store))
        texts = self.read_every_view()
        for view, text in [
            ("summary", '=f,"g"</script><b> mode==SUM(1,2)<!--<script>'),
            ("summary", "kind=-</title><svg onload=1>"),
            ("ranking", "@vendor</td>,'"),
            ("ranking", "<img src=x onerror='document.title=1'>"),
            ("heatmap", r"\x1b[31m\xe2\x80\xa8\xe2\x80\xae&amp;"),
            ("failures", "=2*3, </SCRIPT><script>document.title = 1</script> <!--"),
            ("workers", "<i>\ufffd"),
        ]:
            self.assertIn(text, texts[view])
        self.assertTrue(self.browser.title.endswith("names.yaml · ksweep"))

    def test_one_result_opens_with_its_winner(self):
        parameters = {**ONE_TILE, "split_k": 2}
        store = invent_store("one", {"family": TILES, "parameters": parameters, "shapes": [SHAPE]})
        change(store, "UPDATE measurements SET status = 0, median_us = 5, low_us = 5, high_us = 5")
        self.open(write_page(store))
        self.assertEqual(self.texts(".winner"), [json_report(store)["rankings"][0]["winner"]])
        self.assertIn("No other instance passed", self.read_every_view()["summary"])

    def test_no_result_and_no_ranking_are_said_plainly(self):
        store = invent_store("none", {"family": TILES, "parameters": ONE_TILE, "shapes": [SHAPE]})
        for table, words in [
            ("measurements", "There is no winner yet."),
            ("campaign_rankings", "no rankings yet"),
        ]:
            change(store, f"DELETE FROM {table}; DELETE FROM builds")
            self.open("about:blank")
            self.open(write_page(store))
            self.assertIn(words, self.read_every_view()["summary"])

    def test_a_replay_has_no_device_and_no_command(self):
        record = invent_store("record", {"family": TILES, "shapes": [SHAPE]})
        ksweep("run", "--replay", record, "--budget", "20", "--out", SCRATCH / "replay")
        self.open(write_page(SCRATCH / "replay"))
        texts = self.read_every_view()
        self.assertIn("replayed from a record", texts["summary"])
        self.assertNotIn("ksweep reproduce", texts["ranking"])

    def test_an_index_past_53_bits_is_exact(self):
        wide = {"min": 1, "max": 60000}
        names = ["block_m", "block_n", "block_k"]
        campaign = {
            "family": TILES,
            "parameters": {
                **ONE_TILE,
                **dict.fromkeys(names, wide),
                "stages": {"min": 1, "max": 999},
            },
            "constraints": [f"{name} > 59997" for name in names] + ["stages > 997"],
            "shapes": [SHAPE],
        }
        store = invent_store("vast", campaign)
        winner = json_report(store)["rankings"][0]["results"][0]
        self.assertGreater(winner["instance"], 2**53)
        self.open(write_page(store))
        self.assertIn(winner["reproduce"], self.texts(".command code"))

    def test_values_past_53_bits_are_exact_and_twins_are_told_apart(self):
        large = 2**60 + 1
        sweep = {"family": TILES, "parameters": {**ONE_TILE, "swizzle": [large, large + 2]}}
        store = invent_store("wide", {**sweep, "shapes": [SHAPE, {**SHAPE, "m": 32}]}, models=2)
        change(store, f"UPDATE campaigns SET seed = {large}; UPDATE models SET name = 'GPU'")
        report = json_report(store)
        self.open(write_page(store))
        self.assertCountEqual(
            self.column("winners-0", "swizzle"),
            [str(each["results"][0]["parameters"]["swizzle"]) for each in report["rankings"][:2]],
        )
        self.assertEqual(len(set(self.texts(".eyebrow"))), 2)
        self.assertIn(f"Seed{large}", self.read_every_view()["provenance"])

    def test_a_search_of_a_space_too_large_to_count_says_so(self):
        store = invent_store("part", {"family": TILES, "shapes": [SHAPE, {**SHAPE, "m": 32}]})
        values = json.dumps(list(range(1, 8000)))
        change(
            store,
            "UPDATE sweeps SET document ="
            f" json_set(document, '$.cuda.parameters.swizzle', json('{values}'))",
        )
        self.open(write_page(store))
        texts = self.read_every_view()
        self.assertIn("On 2 shapes, a search tried only a part", texts["summary"])
        self.assertIn("tried of too many to count", texts["ranking"])

    def test_logs_that_do_not_fit_are_counted(self):
        store = invent_store("logs", {"family": TILES, "shapes": [SHAPE]})
        change(
            store, "UPDATE texts SET text = text || hex(zeroblob(150000)) WHERE text LIKE 'In %'"
        )
        self.open(f"{write_page(store)}#view=failures")
        self.assertRegex(self.find(".notice").text, r"The logs of \d+ results did not fit")
        self.browser.find_element("xpath", "//span[.='compile_error']").click()
        self.assertIn("In instantiation", self.texts("#log")[0])
        self.find("#failure-Last").click()
        self.assertIn("no room for this log", self.texts(".detail")[0])
