#!/usr/bin/env bash
# A sweep of contrast by model variant by seed, gathered into one table.
#
#   examples/sweep.sh                   run every point in turn, then gather
#   sbatch examples/sweep.sh            run one point in each task of a Slurm array ...
#   examples/sweep.sh gather            ... and then gather
#   examples/sweep.sh count             the number of points, for --array=0-(count - 1)
#
# A point that has finished is not run again, and one that was killed goes on from its checkpoint.
# The variables below can be set in the environment; use a new OUT when you change the last two.
#
#SBATCH --job-name=pinwheel-sweep
#SBATCH --array=0-47
#SBATCH --cpus-per-task=1
#SBATCH --mem=1G
#SBATCH --time=00:30:00
set -euo pipefail

PINWHEEL=${PINWHEEL:-pinwheel}
OUT=${OUT:-sweep}
read -ra variants <<<"${VARIANTS:-L AL GCL GCAL}"
read -ra contrasts <<<"${CONTRASTS:-10 25 50 100}"
read -ra seeds <<<"${SEEDS:-1 2 3}"
ITERATIONS=${ITERATIONS:-10000}
DENSITY=${DENSITY:-49}

points=()
for variant in "${variants[@]}"; do
    for contrast in "${contrasts[@]}"; do
        for seed in "${seeds[@]}"; do
            points+=("${variant}_${contrast}_${seed}")
        done
    done
done

fail() {
    echo "sweep.sh: $1" >&2
    exit 2
}

run_point() {
    local stem=$OUT/$1 variant contrast seed gain_control=false homeostasis=false
    [[ ! -e $stem.json ]] || return 0
    IFS=_ read -r variant contrast seed <<<"$1"
    [[ $variant =~ ^(GC)?A?L$ ]] || fail "the variants are L, AL, GCL and GCAL, not '$variant'"
    [[ $variant != GC* ]] || gain_control=true
    [[ $variant != *AL ]] || homeostasis=true
    mkdir -p "$OUT"
    echo "running $1" >&2
    "$PINWHEEL" run gcal -p cortex_density="$DENSITY" -p contrast="$contrast" -p seed="$seed" \
        -p gain_control=$gain_control -p homeostasis=$homeostasis \
        --until "$ITERATIONS" -o "$stem.h5" --resume --checkpoint-every 2000 --quiet
    "$PINWHEEL" measure "$stem.h5" orientation --afferent -o "$stem.maps.h5" --quiet
    "$PINWHEEL" analyse "$stem.maps.h5" --json >"$stem.json.part"
    mv "$stem.json.part" "$stem.json"
}

gather() {
    python3 - "$OUT" "${points[@]}" <<'END'
import csv, json, pathlib, sys

folder, points = pathlib.Path(sys.argv[1]), sys.argv[2:]
keys = ["time", "pinwheel_count", "kmax", "pinwheel_density", "map_quality", "mean_selectivity"]
missing = [point for point in points if not (folder / f"{point}.json").exists()]
if missing:
    sys.exit("sweep.sh: these points have not finished: " + " ".join(missing))
with open(folder / "table.csv", "w", newline="") as file:
    table = csv.writer(file)
    table.writerow(["variant", "contrast", "seed", *keys])
    for point in points:
        report = json.loads((folder / f"{point}.json").read_text())
        table.writerow([*point.split("_"), *(report[key] for key in keys)])
print(folder / "table.csv")
END
}

case ${1:-${SLURM_ARRAY_TASK_ID:+task}} in
"")
    for point in "${points[@]}"; do run_point "$point"; done
    gather
    ;;
task)
    ((SLURM_ARRAY_TASK_ID < ${#points[@]})) || fail "there are only ${#points[@]} points"
    run_point "${points[SLURM_ARRAY_TASK_ID]}"
    ;;
gather) gather ;;
count) echo "${#points[@]}" ;;
*) fail "usage: sweep.sh [gather | count]" ;;
esac
