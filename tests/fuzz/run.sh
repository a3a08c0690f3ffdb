#!/usr/bin/env bash
# Fuzzes the model reader: tests/fuzz/run.sh [SECONDS [BUILD_FOLDER]]
# Needs clang with libFuzzer (Debian: clang, libclang-rt-dev and libomp-dev). The corpus is kept in
# the build folder, and so is any input that fails.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
seconds=${1:-1200}
build=${2:-$source/build-fuzz}

[[ -x $source/configure ]] || autoreconf --install "$source"
mkdir -p "$build/corpus" "$build/empty"
cd "$build"
sanitizers=fuzzer-no-link,address,undefined
[[ -f Makefile ]] || "$source/configure" --quiet CC="${CC:-clang}" \
    CFLAGS="-O1 -g -fsanitize=$sanitizers -fno-sanitize-recover=all"
make -s tests/fuzz/model

cd empty
G_DEBUG=fatal-warnings G_SLICE=always-malloc PINWHEEL_PATH=$source/tests/fuzz/seeds \
    ../tests/fuzz/model -max_total_time="$seconds" -max_len=4096 -timeout=20 -rss_limit_mb=2048 \
    -print_final_stats=1 -artifact_prefix=../ -dict="$source/tests/fuzz/words.dict" \
    ../corpus "$source/tests/fuzz/seeds" "$source/models"
