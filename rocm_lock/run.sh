#!/bin/sh
# "bazel run @rules_rocm//rocm_lock" runs this. It starts the release's binary if there is one, and otherwise builds it.
set -eu

top=$(dirname "$(dirname "$(readlink -f "$0")")")
cd "${BUILD_WORKING_DIRECTORY:-.}"

cpu=$(uname -m | sed 's/^x86_64$/amd64/; s/^aarch64$/arm64/')
prebuilt=$top/prebuilt/linux_$cpu/rocm_lock
if [ "$(uname -s)" = Linux ] && [ -x "$prebuilt" ]; then
  exec "$prebuilt" "$@"
fi

if ! command -v go >/dev/null; then
  echo "error: rocm_lock must be built, and there is no go on PATH" >&2
  echo "  fix: install Go; or use a release archive of rules_rocm, which holds the binary" >&2
  exit 1
fi

# "go run" would start it in another directory, and turn every exit status into 1.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
CGO_ENABLED=0 GOFLAGS=-mod=readonly GOWORK=off go -C "$top" build -trimpath -buildvcs=false -ldflags='-s -w' -o "$scratch/rocm_lock" ./rocm_lock
"$scratch/rocm_lock" "$@"
