#!/bin/sh
# The page in headless Chromium. Usage: run.sh BUILD/tests/browser
set -eu
# Debian's own Python, which has its Selenium.
python=/usr/bin/python3

if ! command -v chromedriver >/dev/null || ! "$python" -c 'import selenium' 2>/dev/null; then
    echo '[  SKIPPED ] the_page_needs_chromium_and_selenium'
    echo '0 passed, 0 failed, 1 skipped'
    exit
fi
KS_TEST_BUILD=$(realpath -m "${1:?}/../..") exec "$python" -B "$(dirname "$0")/suite.py"
