#!/bin/bash
# Installs what the end-to-end tests and tools/lint.sh need, on Debian 12.
#
# Debian's packages go where apt puts them, through sudo unless this runs as
# root. Everything else goes into $RULES_ROCM_TOOLS, by default
# ~/.cache/rules_rocm. Go and micromamba must be on PATH. What is already
# installed is left alone.
set -euo pipefail

cd "$(dirname "$0")/.."
tools=${RULES_ROCM_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/rules_rocm}
gazelle_version=v0.51.3

debian_packages=(
  g++ hipcc libamdhip64-dev rocm-device-libs librocrand-dev
  clang-19 clang-tools-19 lld-19 libclang-rt-19-dev clangd-19 clang-tidy-19
  libc++-15-dev libc++abi-15-dev libomp-15-dev llvm-15
  g++-aarch64-linux-gnu
  bazel-rules-cc bazel-skylib
  git patchelf python3-dev shellcheck
)

# require PROGRAM ADVICE
require() {
  if ! command -v "$1" >/dev/null; then
    echo "tools/setup.sh: $1 is not on PATH. $2" >&2
    exit 1
  fi
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    require sudo "Run this script as root."
    sudo "$@"
  fi
}

install_debian_packages() {
  local package missing=()
  for package in "${debian_packages[@]}"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} > 0)); then
    echo "Installing ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
  fi
}

# provide NAME INSTALLER ARG...
#
# Runs `INSTALLER $tools/NAME ARG...` unless the same recipe has already run to
# its end there. The stamp is written last, so an interrupted install is redone;
# internal/fixture/testenv looks for it too.
provide() {
  local name=$1 installer=$2
  shift 2
  local dir=$tools/$name recipe="$installer $*"
  if [[ -f $dir/.installed && $(<"$dir/.installed") == "$recipe" ]]; then
    return
  fi
  echo "Installing $name into $dir"
  rm -rf "$dir"
  "$installer" "$dir" "$@"
  echo "$recipe" >"$dir/.installed"
}

# conda_forge SUBCOMMAND ARG...
conda_forge() {
  require micromamba "Install it as the Mamba project's \"Micromamba Installation\" page describes: it is a single static binary, also found as bin/micromamba in conda-forge's micromamba package."
  micromamba "$1" --override-channels --channel conda-forge "${@:2}"
}

# conda_prefix DIR SPEC...
conda_prefix() {
  conda_forge create --quiet --yes --prefix "$@"
}

# Bazel calls its install base corrupt unless every file is dated over nine years
# ahead, and the dates in a package fall behind that within a year.
postdate_install_base() {
  find "$1/share/bazel/install" -type f -exec touch -d '+20 years' {} +
}

# bazel_prefix DIR VERSION
bazel_prefix() {
  conda_prefix "$1" "bazel=$2"
  postdate_install_base "$1"
}

# unsolvable_bazel_prefix DIR VERSION DEPENDENCY...
#
# For a Bazel that asks for versions of ijar and singlejar which the channel
# lacks. Installing a package by its URL skips the solver.
unsolvable_bazel_prefix() {
  local dir=$1 version=$2 url
  conda_prefix "$dir" "${@:3}"
  url=$(conda_forge search "bazel=$version" | awk '$1 == "URL" && !found++ { print $2 }')
  conda_forge install --quiet --yes --prefix "$dir" "${url:?conda-forge has no bazel $version}"
  postdate_install_base "$dir"
}

# unstable_apt ARG...
#
# Runs apt-get on Debian unstable, from the machine's own mirror. Experimental supplies
# what unstable lacks. The lists and the record of installed packages are kept apart
# from the machine's.
unstable_apt() {
  local state=$scratch/apt mirror suite
  local options=(
    -qq
    -o "Dir::Cache=$state/cache"
    -o "Dir::Etc::SourceList=$state/sources.list"
    -o "Dir::Etc::SourceParts=$state/none"
    -o "Dir::State::Lists=$state/lists"
    -o "Dir::State::status=$state/status"
    -o "APT::Sandbox::User=$(id -un)"
  )
  if [[ ! -d $state ]]; then
    # shellcheck disable=SC2016 # apt fills the field in
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    mkdir -p "$state"/{cache,lists/partial,none}
    touch "$state/status"
    for suite in sid experimental; do
      echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] ${mirror:?apt knows no Debian mirror: run apt-get update} $suite main"
    done >"$state/sources.list"
    apt-get "${options[@]}" --error-on=any update
  fi
  apt-get "${options[@]}" "$@"
}

# unpack_unstable DIR PACKAGE...
#
# Unpacks packages of Debian unstable, without those that they depend on.
unpack_unstable() {
  local archives archive
  archives=$(mktemp -d -p "$scratch")
  (cd "$archives" && unstable_apt download "${@:2}")
  for archive in "$archives"/*.deb; do
    dpkg-deb --extract "$archive" "$1"
  done
}

# unstable_llvm DIR MAJOR
#
# Makes an LLVM prefix from Debian unstable's packages, since conda-forge has the
# newest clang without lld and the offload tools. The programs need a newer glibc
# than Debian 12's, so they are pointed at a copy of unstable's in lib/system.
# What they compile still uses the machine's own headers and libraries.
unstable_llvm() {
  local dir=$1 major=$2 root=$scratch/llvm-$2 libraries file
  libraries=$(unstable_apt install --simulate --no-install-recommends "libclang-cpp$major" | awk '$1 == "Inst" { print $2 }')
  # shellcheck disable=SC2086 # each word is a package
  unpack_unstable "$root" $libraries {clang,clang-tools,lld,llvm}-"$major" libclang-{common,rt}-"$major"-dev
  mv "$root/usr/lib/llvm-$major" "$dir"
  find "$dir" -xtype l -delete
  mkdir "$dir/lib/system"
  mv "$root"/usr/lib/x86_64-linux-gnu/*.so* "$dir/lib/system"
  find "$dir/lib/system" -xtype l -delete
  mv "$dir"/lib/system/lib{LLVM,clang-cpp}* "$dir/lib"
  for file in "$dir"/bin/* "$dir"/lib/*.so*; do
    if [[ -L $file ]] || ! patchelf --print-needed "$file" &>/dev/null; then
      continue
    fi
    # shellcheck disable=SC2016 # the loader expands it
    patchelf --force-rpath --set-rpath '$ORIGIN/../lib:$ORIGIN/../lib/system' "$file"
    if [[ $file == "$dir"/bin/* ]]; then
      patchelf --set-interpreter "$dir/lib/system/ld-linux-x86-64.so.2" "$file"
    fi
  done
  "$dir/bin/clang++" --version >/dev/null
}

# conda_toolkit DIR HEADERS SPEC...
#
# Makes a complete toolkit from conda-forge's runtime, bitcode and clang. That channel
# has no HIP headers of ROCm 6, so they come from HEADERS, a package of Debian unstable.
conda_toolkit() {
  conda_prefix "$1" "${@:3}"
  unpack_unstable "$scratch/headers" "$2"
  cp -r "$scratch/headers/usr/include/hip" "$1/include"
}

# copy_go_module MODULE@VERSION DIR
copy_go_module() {
  go mod download "$1"
  cp -rT --no-preserve=mode "$(go list -m -f '{{.Dir}}' "$1")" "$2"
}

# gazelle_source DIR VERSION
#
# Gazelle's Bazel module is published as two Go modules, one inside the other.
gazelle_source() {
  local v2=github.com/bazel-contrib/bazel-gazelle/v2
  copy_go_module "github.com/bazelbuild/bazel-gazelle@$2" "$1"
  copy_go_module "$v2@$(GOWORK=off go -C "$1" list -m -f '{{.Version}}' "$v2")" "$1/v2"
  go -C "$1" build -buildvcs=false -o "$tools/bin/gazelle" ./cmd/gazelle
}

# class_archives DIR VERSION...
#
# Makes the tests' Bazel servers start faster. tools/internal/offline/jvm.go says how.
class_archives() {
  local versions=("${@:2}")
  RULES_ROCM_TOOLS=$tools go run ./tools/internal/classarchive "${versions[@]%%.*}"
}

install_conda_packages() {
  provide bazel-6.5.0 bazel_prefix 6.5.0
  provide bazel-7.7.1 bazel_prefix 7.7.1
  provide bazel-8.7.0 unsolvable_bazel_prefix 8.7.0 libprotobuf=6.33.5 libgrpc=1.78.1 openjdk=25.0.2 ijar=9.0.0 singlejar=9.0.0
  provide bazel-9.0.0 bazel_prefix 9.0.0
  provide lint conda_prefix actionlint=1.7.12 buildifier=8.5.1 golangci-lint=2.12.2
  provide conda-6.3 conda_prefix hip-runtime-amd=6.3.3 rocm-device-libs=6.4.3
  provide conda-core conda_prefix rocm-core=7.2.4
  # The tests only read this install and ask its clang for its version. The other dependencies have 1 GB, in slow bzip2.
  provide conda-2.7 conda_prefix --no-deps hip=2.7.2 {rocm-comgr,rocm-device-libs,rocr-runtime,roct-thunk-interface}=2.7.0 {clang,clangxx,libllvm9}=9.0.0
}

install_go_tools() {
  [[ -x $tools/bin/gazelle ]] || rm -rf "$tools/gazelle"
  provide gazelle gazelle_source "$gazelle_version"
  # Bazel runs offline in the tests and takes Go modules from the module cache.
  go mod download
  go -C "$tools/gazelle" mod download
  go -C tools/simulate mod download
}

require go "Install the version that go.mod names, or a newer one."
require dpkg-query "This script supports Debian 12 only."
mkdir -p "$tools/bin"
tools=$(cd "$tools" && pwd)
scratch=$(mktemp -d)
trap 'jobs -pr | xargs -r kill; rm -rf "$scratch"' EXIT

# Each source of packages is a job of its own, so that one job's downloads overlap with another's
# unpacking. apt stays in the foreground, where sudo can ask for a password.
install_conda_packages &
conda_job=$!
install_go_tools &
go_job=$!
install_debian_packages
provide clang23 unstable_llvm 23
provide clang24 unstable_llvm 24

# The simulator is built here because a test in Bazel's sandbox could not keep one that it built. It needs Debian's gcc.
wait "$go_job"
RULES_ROCM_TOOLS=$tools tools/simulate/run --build &
simulator_job=$!

wait "$conda_job"
# This has HIP 6.1, because 6.3 needs a newer libstdc++ than Debian 12's gcc links with.
provide conda-toolkit conda_toolkit 'libamdhip64-dev=6.4.*' hip-runtime-amd=6.1.0 rocm-device-libs=6.4.3 {clangxx,clang-tools,compiler-rt,lld,llvm-tools}=19.1.7
# The tests start too few servers of the other Bazels for an archive to pay.
provide class-archives class_archives 6.5.0 7.7.1
wait "$simulator_job"
