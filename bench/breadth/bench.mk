# make bench-breadth: every command's time and memory, as its input grows.
# make bench-limits: input at each stated limit and past it, under a cap on memory and time.
# make bench-soak: what a long run holds, from start to end.
# ONLY chooses cases by a part of their names. The first two need GNU time.

.PHONY: bench-breadth bench-limits bench-soak
bench-breadth: $(BUILD)/ksweep
	PYTHONPATH=bench python3 -B bench/breadth/growth.py $(BUILD) $(ONLY)
bench-limits bench-soak: bench-%: $(BUILD)/ksweep
	python3 -B bench/breadth/$*.py $(BUILD) $(ONLY)
