#!/bin/bash
# gpus.sh DIR VERSION...: makes DIR stand for the /sys of a machine with a CPU, and a GPU of each
# gfx_target_version.
set -euo pipefail

nodes=$1/class/kfd/kfd/topology/nodes
rm -rf "$nodes"
node=0
for version in 0 "${@:2}"; do
  mkdir -p "$nodes/$node"
  printf 'simd_count %d\ngfx_target_version %d\n' "$((version ? 4 : 0))" "$version" >"$nodes/$node/properties"
  node=$((node + 1))
done
