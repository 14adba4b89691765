#!/usr/bin/env bash
# Remakes the reports and pages in this folder, and the pictures in docs/images.
# The published runs are real and have a margin of 19 ms, so leave the machine idle for a minute.
# FLASHLOCK names the program; without it, one is built.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

if [[ ! ${FLASHLOCK:-} ]]; then
    install_packages "${run_packages[@]}"
    build release
    FLASHLOCK=$root/build/release/flashlock
fi
FLASHLOCK=$(realpath "$FLASHLOCK")
export FLASHLOCK
unset FLASHLOCK_REDIS FLASHLOCK_COMMAND
cd "$root/results/reference"

for name in iphone-replay iphone-overrun-replay iphone-oversell; do
    "$FLASHLOCK" run "$name" --seed 1 --out "$name.json" --html "$name.html"
done
"$FLASHLOCK" compare --seed 1 --out compare.json --html compare.html

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
mkdir -p "$root/docs/images"
for name in no-lock no-expiry wrong-delete lease-expires paused-holder fencing; do
    "$FLASHLOCK" run "$name" --engine virtual --seed 1 --out "$scratch/$name.json" >/dev/null
done
for name in no-lock no-expiry wrong-delete lease-expires paused-holder; do
    "$root/scripts/screenshot" "$scratch/$name.json" "$root/docs/images/$name.png"
done
"$root/scripts/screenshot" "$scratch/paused-holder.json" "$root/docs/images/timeline.png" --step 14
"$root/scripts/screenshot" "$scratch/fencing.json" "$root/docs/images/fencing.png" --step 14
