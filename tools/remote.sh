#!/bin/bash
# Tries remote execution against a real executor: BuildBox, on loopback, in a Debian unstable whose
# ROCm is not this machine's. Starts it, runs the test, and stops it. Needs root and tools/setup.sh.
#
# The first run makes that system, 5 GB, in $RULES_ROCM_TOOLS/unstable. Debian unstable moves, so
# CI does not run this.
set -euo pipefail

cd "$(dirname "$0")/.."
tools=${RULES_ROCM_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/rules_rocm}
root=$tools/unstable
address=127.0.0.1:${RULES_ROCM_PORT:-50051}

if ((EUID != 0)); then
  echo "tools/remote.sh: run this as root: the executor runs in a chroot." >&2
  exit 1
fi

if [[ ! -e $root/.installed ]]; then
  command -v mmdebstrap >/dev/null || apt-get install -qq --no-install-recommends mmdebstrap
  # shellcheck disable=SC2016 # apt fills the field in
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  rm -rf --one-file-system "$root"
  mmdebstrap --variant=apt --aptopt='Acquire::Check-Valid-Until "false"' \
    --include=hipcc,libamdhip64-dev,libmiopen-dev,g++,buildbox sid "$root" "${mirror:?apt knows no Debian mirror}"
  touch "$root/.installed"
fi

listens() { (: <"/dev/tcp/${address/://}") 2>/dev/null; }

if listens; then
  echo "tools/remote.sh: $address is in use. Set RULES_ROCM_PORT to another port." >&2
  exit 1
fi

cache=$(mktemp -d "$root/var/tmp/cache.XXXXXX")
# shellcheck disable=SC2016 # the inner shell expands them
unshare --mount sh -c 'mount -t proc proc "$1/proc" && mount --rbind /dev "$1/dev" && exec chroot "$@"' - "$root" \
  buildbox-casd --bind="$address" --buildbox-run=/usr/bin/buildbox-run-hosttools --jobs=2 --quota-high=2G "${cache#"$root"}" \
  >"$cache.log" 2>&1 &
executor=$!
trap 'kill "$executor" 2>/dev/null; wait "$executor" || true; rm -rf "$cache" "$cache.log"' EXIT

for _ in {1..100}; do
  listens || sleep 0.1
done
if ! listens; then
  cat "$cache.log" >&2
  echo "tools/remote.sh: the executor did not start." >&2
  exit 1
fi

go test -count=1 -tags executor -run TestExecutor ./tools/e2e -args -executor "grpc://$address" -executor-root "$root"
