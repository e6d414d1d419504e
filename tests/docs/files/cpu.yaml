# What the manual's parts of a family are laid over.
extends: examples/scale/family.yaml
