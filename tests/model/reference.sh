#!/usr/bin/env bash
# The manual's reference says what the registries say.
set -euo pipefail
"$PINWHEEL_BUILD/tools/reference" | diff -u "$PINWHEEL_SOURCE/doc/reference.md" - || {
    echo "doc/reference.md is out of date: run 'make reference'" >&2
    exit 1
}
