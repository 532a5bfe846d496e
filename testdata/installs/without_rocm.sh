#!/bin/bash
# without_rocm.sh COMMAND...: runs a command in a mount namespace whose /usr has no ROCm, no LLVM, and
# none of the libraries that only they need. The machine itself is not changed.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
  as_root=()
  ((EUID == 0)) || as_root=(--map-root-user)
  exec unshare "${as_root[@]}" --mount "$0" --inside "$@"
fi
shift

# An upper layer of whiteouts hides a name whatever its owner, and a directory without visiting it.
layer=/dev/shm
mount -t tmpfs tmpfs "$layer"
shopt -s nullglob
for name in /usr/lib/{llvm*,clang*} /usr/bin/{amdgpu*,clang*,hip*,ld.lld*,lld*,llvm*,roc*} /usr/include/{amd_comgr*,hip*,hsa*,roc*} \
  /usr/lib/*-linux-gnu/{amdgcn*,lib{LLVM,amd,clang,drm,edit,hip,hsa,icu,numa,roc,xml2,z3}*}; do
  [[ -d $layer/upper${name%/*} ]] || mkdir -p "$layer/upper${name%/*}"
  mknod "$layer/upper$name" c 0 0
done
mount -t overlay overlay -o "ro,lowerdir=$layer/upper/usr:/usr" /usr
exec "$@"
