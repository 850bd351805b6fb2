#!/usr/bin/env bash
# How often lineal compare finds about 5% more time, and how often it finds a change where there is none.
# Usage: bench/compare.sh [LINEAL]
set -euo pipefail
lineal=${1:-build/lineal}
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

timed() {
    "$lineal" run --random 1024x10 --readout off --ops add,sub,mul,div --length 50 --generations 32 --threads 1 \
        --tile 512 --cache off --memo off --skip-introns off --repeats 120 --json --quiet "$@"
}

verdict() {
    "$lineal" compare "$folder/$1" "$folder/$2" --json |
        python3 -c 'import json, sys; print(json.load(sys.stdin)["verdict"])'
}

for _ in 1 2 3 4 5 6; do
    timed --population 500 >"$folder/same"
    timed --population 500 >"$folder/base"
    timed --population 520 >"$folder/more"
    echo "same:    $(verdict base same)"
    echo "5% more: $(verdict base more)"
done
