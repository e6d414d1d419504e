"""Runs the test_*.py beside it, and counts as scripts/run-tests expects."""

import sys
import unittest
from pathlib import Path

tests = unittest.defaultTestLoader.discover(str(Path(__file__).parent))
result = unittest.TextTestRunner(sys.stdout, verbosity=2).run(tests)
failed = len({getattr(test, "test_case", test) for test, _ in result.failures + result.errors})
print(f"{max(result.testsRun - failed, 0)} passed, {failed} failed")
sys.exit(not result.wasSuccessful())
