# make bench-report: the text report, the page and the live view, on stores of a million results.
# It needs Chromium and Selenium as the tests do, and 300 MB in $TMPDIR.

.PHONY: bench-report
bench-report: $(BUILD)/ksweep $(BUILD)/invent-store | deps-test
	PYTHONPATH=bench:tests/browser /usr/bin/python3 -B bench/report/million.py $(BUILD)
