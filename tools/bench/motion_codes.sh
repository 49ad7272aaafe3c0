#!/usr/bin/env bash
# motion_codes.sh WORLDS [fit]: measures the motion stream on the benchmark worlds in the folder WORLDS.
# With `fit` it first fits the server's codes anew, to other worlds than `crates`.
set -euo pipefail
worlds=$(realpath "$1")
cd "$(dirname "$0")/../.."
ninja -C build motion-codes >/dev/null
if [[ ${2:-} == fit ]]; then
  build/motion-codes fit configs/demo.json "$worlds"/{churn,mixed_pile,terrain,chains,town}.json >build/code_lengths.inc
  cp build/code_lengths.inc server/replicate/motion/code_lengths.inc
  ninja -C build motion-codes >/dev/null
fi
build/motion-codes measure "$worlds"/{crates,churn,mixed_pile,terrain,chains}.json
