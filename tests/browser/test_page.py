"""The page of an invented campaign, read beside its JSON report."""

import math
import statistics
from collections import Counter

from browser import set_screen
from page_case import TILES, VIEWS, PageCase, invent_store, json_report, write_page
from selenium.webdriver import Keys
from selenium.webdriver.support.color import Color

# invent_store.c has what befalls the second to the seventh.
SHAPES = [{"m": 16 << i, "n": 4096, "k": 4096, "weight": 800 - 100 * i} for i in range(8)]
SWEEP = {"family": TILES, "parameters": {"swizzle": [1], "stages": [2, 3]}, "shapes": SHAPES}


def label(ranking):
    return " ".join(f"{name}={value}" for name, value in ranking["shape"].items())


def passed(ranking):
    return [result for result in ranking["results"] if result["status"] == "ok"]


def microseconds(text):
    number, unit = text.split()
    return float(number.replace(",", "")) * {"µs": 1, "ms": 1e3}[unit]


def ratio(text):
    return float(text[:-1]) if text.endswith("×") else 1 + float(text[:-1]) / 100


class Page(PageCase):
    @classmethod
    def setUpClass(cls):
        store = invent_store("usual", SWEEP)
        cls.url, cls.report = write_page(store), json_report(store)
        cls.rankings = cls.report["rankings"]

    def open_shape(self, number):
        self.open(self.url)
        link = self.browser.find_element("link text", label(self.rankings[number]))
        self.navigate(link.click)
        return self.rankings[number]

    def assert_times(self, results):
        shown = self.column("results", "Time")
        self.assertEqual(len(shown), min(len(results), 25))
        for text, result in zip(shown, results, strict=False):
            self.assertAlmostEqual(microseconds(text) / result["time_us"], 1, delta=6e-4)

    def test_it_opens_with_the_gain_and_names_each_doubtful_shape(self):
        self.open(self.url)
        self.assertIn(f"{self.report['weighted'][0]['speedup']:.2f}×", self.find(".answer").text)
        notices = self.texts(".notice")
        for words, numbers in [
            ("without a winner", [5, 6]),
            ("slower than the baseline", [1]),
            ("provisional", [4]),
            ("noisy", [3]),
        ]:
            (notice,) = (text for text in notices if words in text)
            named = [i for i, ranking in enumerate(self.rankings) if label(ranking) in notice]
            self.assertEqual(named, numbers)
        gains = dict(zip(*(self.column("winners-0", c) for c in ("Shape", "Gain")), strict=True))
        for ranking in self.rankings:
            expected = f"{ranking['speedup']:.2f}×" if ranking["speedup"] else "–"
            self.assertEqual(gains[label(ranking)], expected)

    def test_a_ranking_has_the_order_ties_and_commands_of_the_report(self):
        ranking = self.open_shape(3)
        results = ranking["results"]
        self.assertEqual(self.texts(".winner"), [ranking["winner"]])
        self.assertEqual(
            self.texts(".card .command code"),
            [ranking["baseline"]["reproduce"], results[0]["reproduce"]],
        )
        self.assertTrue(results[0]["tied"])
        ranks = [f"{'=' if r['tied'] else ''}{r['tie_rank']}" for r in results[:25]]
        self.assertEqual(self.column("results", "Rank"), ranks)
        self.assert_times(results)
        self.assertEqual(
            self.column("results", "Regs"), [str(r["registers"]) for r in results[:25]]
        )

        self.find("#results-Last").click()
        self.assertIn(f"of {len(results)}", self.find("#results .pager").text)
        self.find("#results tbody tr:last-child").click()
        for key in ("name", "cause", "reproduce"):
            self.assertIn(results[-1][key], self.texts(".detail")[0])

    def test_each_choice_is_worth_what_the_best_without_it_loses(self):
        winner, *others = passed(self.open_shape(0))
        choices = self.texts(".choice")
        self.assertEqual(len(choices), 6)
        for choice, figure in zip(choices, self.texts(".card .figure"), strict=True):
            name, value = choice.split("=")
            self.assertEqual(str(winner["parameters"][name]), value)
            rival = next(r for r in others if str(r["parameters"][name]) != value)
            if rival["tie_rank"] == 1:
                self.assertEqual(figure, "tied")
            else:
                self.assertAlmostEqual(
                    ratio(figure), rival["time_us"] / winner["time_us"], delta=6e-4
                )

    def test_sorting_goes_by_number_both_ways_and_keeps_failures_last(self):
        results = passed(self.open_shape(0))
        for order, value in [("ascending", "32"), ("descending", "256")]:
            self.find("#results-sort-parameter-block_m").click()
            self.assertEqual(self.texts(f"#results th[aria-sort={order}]"), ["block_m"])
            self.assert_times([r for r in results if str(r["parameters"]["block_m"]) == value])
        self.find("#results-sort-time").click()
        self.find("#results-sort-time").click()
        self.assert_times(results[::-1])

    def test_a_filter_takes_words_and_comparisons(self):
        results = self.open_shape(0)["results"]
        box = self.find("#results-filter")
        for typed, holds in [
            ("block_m >= 128", lambda r, p: p["block_m"] >= 128),
            (
                "Pipeline=plain,persistent split_k!=1",
                lambda r, p: p["pipeline"] != "ping_pong" and p["split_k"] == 2,
            ),
            ("status=ok regs<64", lambda r, p: r["status"] == "ok" and r["registers"] < 64),
            ("rank>3", lambda r, p: r["status"] == "ok" and r["tie_rank"] > 3),
            ("assertion", lambda r, p: r["status"] == "compile_error"),
            ("_block_k32_stages3", lambda r, p: (p["block_k"], p["stages"]) == (32, 3)),
            ("(nothing", lambda r, p: False),
        ]:
            box.send_keys(Keys.CONTROL + "a", Keys.NULL, typed)
            count = sum(holds(result, result["parameters"]) for result in results)
            self.assertEqual(
                self.texts("#results [role=status]"), [f"{count} of {len(results)} rows"]
            )
        self.assertEqual(self.texts("#results .empty"), ["No row matches."])

    def tab_to(self, start):
        for _ in range(80):
            self.press(Keys.TAB)
            if self.focused().startswith(start):
                return
        self.fail(f"Tab never reaches {start}")

    def test_the_keyboard_alone_leads_from_the_heat_map_to_a_row(self):
        self.open(self.url)
        self.tab_to("view-heatmap")
        self.navigate(lambda: self.press(Keys.ENTER))
        self.tab_to("heat-map")
        self.press(Keys.RIGHT, Keys.DOWN, Keys.RIGHT)
        shape, time, name = self.texts(".readout > *")
        self.assertEqual(shape, label(self.rankings[1]))
        (result,) = (r for r in self.rankings[1]["results"] if r["name"] == name)
        self.assertAlmostEqual(microseconds(time.split(",")[0]) / result["time_us"], 1, delta=6e-4)

        self.navigate(lambda: self.press(Keys.ENTER))
        self.assertIn(result["reproduce"], self.texts(".detail")[0])
        self.assertTrue(self.focused().startswith("results-open"))
        self.press(Keys.SPACE)
        self.assertEqual(self.texts(".detail"), [])
        self.tab_to("results-Next")
        before = self.column("results", "Rank")
        self.press(Keys.ENTER)
        self.assertNotEqual(self.column("results", "Rank"), before)
        self.assertEqual(self.focused(), "results-Next")
        self.navigate(self.browser.back)
        self.assertEqual(self.texts(".readout a"), [shape])

    def test_a_link_keeps_the_focus_when_the_page_is_drawn_again(self):
        self.open(self.url)
        link = self.find("#winners-0 tbody tr:nth-child(3) a")
        text = link.text
        self.script("arguments[0].focus(); dispatchEvent(new Event('hashchange'))", link)
        self.assertEqual(self.texts("#winners-0 a:focus"), [text])

    def test_a_parameter_shows_the_best_and_the_median_of_each_value(self):
        self.open_shape(0)
        self.go("parameters")
        for scope, rankings in [
            ("One shape", self.rankings[:1]),
            ("All 8 shapes", [r for r in self.rankings if r["winner"]]),
        ]:
            self.choose("scope", scope)
            name = self.texts(".card h3")[0]
            columns = (self.column("effects-0", title) for title in ("Value", "Best", "Median"))
            for value, best, median in zip(*columns, strict=True):
                each = [
                    [
                        r["time_us"] / passed(k)[0]["time_us"]
                        for r in passed(k)
                        if str(r["parameters"][name]) == value
                    ]
                    for k in rankings
                ]
                for text, expected in [
                    (best.split()[0], statistics.geometric_mean(min(one) for one in each if one)),
                    (median, statistics.median_low(sum(each, []))),
                ]:
                    self.assertAlmostEqual(
                        ratio(text), expected, delta=0.051 if expected >= 2 else 1e-3
                    )

    def test_the_roofline_has_each_winner_and_says_what_it_leaves_out(self):
        self.open(f"{self.url}#view=roofline")
        self.assertEqual(len(self.texts("circle.point")), 6)
        self.assertIn("Not drawn: 2 shapes", self.find("main").text)
        self.tab_to("roofline-0")
        self.press(Keys.RIGHT)
        self.assertIn(
            f"{label(self.rankings[0])}: {self.rankings[0]['results'][0]['tflops']:.1f} TFLOP/s",
            self.find(".readout").text,
        )

    def test_failures_and_workers_account_for_every_result(self):
        self.open(f"{self.url}#view=failures")
        rows = zip(self.column("causes", "Status"), self.column("causes", "Results"), strict=True)
        counts = Counter()
        for status, count in rows:
            counts[status] += int(count.replace(",", ""))
        self.assertEqual(counts, Counter({**self.report["counts"], "ok": 0}))
        left_out = sum(ranking["left_out"] for ranking in self.rankings)
        self.assertIn(f", {left_out:,} left out by the family", self.find("main").text)
        self.assertEqual(self.column("failed-shapes", "Reason"), ["the reference crashed"])
        self.find("#causes tbody tr").click()
        self.find("#failure-Next").click()
        results = [result for ranking in self.rankings for result in ranking["results"]]
        wrong = [result for result in results if result["status"] == "wrong"]
        self.assertEqual(self.texts("#log"), [wrong[1]["detail"]])

        self.go("workers")
        done = [text.replace(",", "").split() for text in self.column("lanes", "Done")]
        self.assertEqual(done[0], [str(math.ceil(self.rankings[0]["planned"] / 2)), "builds"])
        self.assertEqual(sum(int(n) for n, _ in done[1:]), sum(bool(r["worker"]) for r in results))

        self.go("provenance")
        for fact in ("1,980 MHz", "CUDA 12.8", "nvrtc 12.8", "-std=c++17", "Source hash"):
            self.assertIn(fact, self.find("main").text)

    def test_the_theme_follows_the_system_until_it_is_chosen(self):
        def is_dark():
            colors = map(self.find("html").value_of_css_property, ("background-color", "color"))
            page, ink = (Color.from_string(color).red for color in colors)
            self.assertGreater(abs(page - ink), 200)
            return page < ink

        self.open(self.url)
        self.assertFalse(is_dark())
        set_screen(self.browser, 1300, 900, "dark")
        self.assertTrue(is_dark())
        self.until(lambda: self.find("#theme").get_attribute("aria-pressed") == "true")
        self.find("#theme").click()
        self.assertFalse(is_dark())

    def test_every_view_of_two_sweeps_on_two_models_fits_a_phone(self):
        sweeps = [SWEEP, {**SWEEP, "dtype": "fp16", "shapes": SHAPES[:1]}]
        self.open(write_page(invent_store("mixed", {"sweeps": sweeps}, models=2)))
        set_screen(self.browser, 360, 740, "dark")
        self.assertEqual(
            self.texts(".eyebrow"), ["2 sweeps on Invented GPU", "2 sweeps on Other GPU"]
        )
        self.go("ranking")
        self.navigate(lambda: self.choose("sweep", "tiles dtype=fp16 on Other GPU"))
        self.assertIn("dtype=fp16: m=16 n=4096 k=4096 on Other GPU", self.find(".eyebrow").text)
        for view in VIEWS:
            self.go(view)
            self.assertEqual(self.script("return document.documentElement.scrollWidth"), 360, view)
            self.assertNotRegex(self.texts("main")[0], r"NaN|undefined|null|Infinity|\[object")
