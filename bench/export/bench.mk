# make bench-export: exported libraries, called from C and from PyTorch. It needs an NVIDIA GPU.

.PHONY: bench-export
bench-export: $(BUILD)/ksweep
	PYTHONPATH=bench/peers python3 bench/export/check.py --ksweep $(BUILD)/ksweep
