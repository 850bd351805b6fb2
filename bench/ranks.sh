#!/usr/bin/env bash
# Four islands on two single-threaded ranks against one, in turn, and their digests on 1, 2 and 4.
# Usage: bench/ranks.sh [FLAGS OF A WORKLOAD]
set -euo pipefail
lineal=$(dirname "$0")/../build/lineal
(($#)) || set -- --random 2048x10 --preset thesis --population 250 --generations 100

on_ranks() {
    mpirun --oversubscribe -n "$1" "$lineal" run --islands 4 --threads 1 --json --quiet "${@:2}" |
        python3 -c 'import json, sys; run = json.load(sys.stdin); print(run["seconds"], run["digest"])'
}

pairs=
for _ in 1 2 3 4 5 6 7; do
    pairs+=$(on_ranks 1 "$@")' '
    pairs+=$(on_ranks 2 "$@")$'\n'
done
four=$(on_ranks 4 "$@")
printf %s "$pairs" | awk '{ print $1 / $3, $2, $4 }' | sort -n |
    awk '{ x[NR] = $1; one = $2; two = $3 }
         END { printf "two ranks are %.2fx [%.2f, %.2f] one\n1 rank:  %s\n2 ranks: %s\n", x[4], x[1], x[7], one, two }'
echo "4 ranks: ${four#* }"
