#!/usr/bin/env bash
# How often lineal compare finds 5% more work, and how often it finds a change where there is none.
# Usage: bench/compare.sh [LINEAL]
set -euo pipefail
lineal=${1:-build/lineal}
run="$lineal run --random 1024x10 --readout off --ops add,sub,mul,div --length 50 --population 500 --threads 1 \
    --cache off --memo off --skip-introns off --quiet --generations"

verdict() {
    "$lineal" compare --commands "$run 39" "$run $1" --json --quiet |
        python3 -c 'import json, sys; found = json.load(sys.stdin); print(found["rounds"], "rounds.", found["verdict"])'
}

for _ in 1 2 3 4 5; do
    printf "same:    " && verdict 39
    printf "5%% more: " && verdict 41
done
