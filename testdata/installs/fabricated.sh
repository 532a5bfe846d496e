#!/bin/bash
# fabricated.sh DIR [RELEASE [HEADERS]]: makes an install with every component that TensorFlow, XLA
# and JAX use, of which Debian 12 has few. Its libraries link and load, and do nothing; its clang
# only answers questions about itself. RELEASE is 6.0.2 by default, and HEADERS adds that many headers.
set -euo pipefail

release=${2:-6.0.2}
IFS=. read -r major minor patch <<<"$release"
mkdir -p "$1"
cd "$1"

# put FILE LINE...
put() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >"$1"
}

# header FILE PATTERN NAMES VALUES: one macro for each name, which takes the place of % in the pattern.
header() {
  local i names values lines=()
  read -ra names <<<"$3"
  read -ra values <<<"$4"
  for i in "${!names[@]}"; do
    lines+=("#define ${2/\%/${names[i]}} ${values[i]}")
  done
  put "include/$1" "${lines[@]}"
}

upper="MAJOR MINOR PATCH"
camel="Major Minor Patch"
put .info/version "$release-1"
header rocm-core/rocm_version.h ROCM_VERSION_% "$upper" "$major $minor $patch"
header hip/hip_version.h HIP_VERSION_% "$upper" "$major $minor 32831"
header miopen/version.h MIOPEN_VERSION_% "$upper" "3 0 0"
header rocblas/internal/rocblas-version.h ROCBLAS_VERSION_% "$upper" "4 0 0"
header hipblas/hipblas-version.h hipblasVersion% "$camel" "2 0 0"
header hipblaslt/hipblaslt-version.h HIPBLASLT_VERSION_% "$upper" "0 6 0"
header rocrand/rocrand_version.h ROCRAND_% VERSION 300000
header hiprand/hiprand_version.h HIPRAND_% VERSION 201016
header rocfft/rocfft-version.h rocfft_version_% "major minor patch" "1 0 25"
header hipfft/hipfft-version.h hipfftVersion% "$camel" "1 0 13"
header rocsparse/rocsparse-version.h ROCSPARSE_VERSION_% "$upper" "3 0 2"
header hipsparse/hipsparse-version.h hipsparseVersion% "$camel" "3 0 0"
header rocsolver/rocsolver-version.h ROCSOLVER_VERSION_% "$upper" "3 24 0"
header hipsolver/internal/hipsolver-version.h hipsolverVersion% "$camel" "2 0 0"
header rccl/rccl.h NCCL_% "$upper" "2 18 3"
header roctracer/roctracer.h ROCTRACER_VERSION_% "MAJOR MINOR" "4 1"
header rocprofiler-sdk/version.h ROCPROFILER_VERSION_% "$upper" "0 4 0"
header rocprim/rocprim_version.hpp ROCPRIM_VERSION_% "$upper" "3 0 0"
header hipcub/hipcub_version.hpp HIPCUB_VERSION_% "$upper" "3 0 0"
for file in hip/hip_runtime.h hsa/hsa.h hsakmt/hsakmt.h amd_comgr/amd_comgr.h rocm_smi/rocm_smi.h; do
  put "include/$file" "#pragma once"
done
mkdir include/rocprim/detail
for ((i = 0; i < ${3:-0}; i++)); do
  printf '// %d %16000s\n' "$i" "" >"include/rocprim/detail/$i.hpp"
done

mkdir lib
for soname in "amdhip64.so.$major" hsa-runtime64.so.1 amd_comgr.so.2 rocm_smi64.so.6 rocprofiler-sdk.so.0 roctracer64.so.4 \
  MIOpen.so.1 rccl.so.1 rocblas.so.4 hipblas.so.2 hipblaslt.so.0 {roc,hip}{rand.so.1,fft.so.0,sparse.so.1,solver.so.0}; do
  name=${soname%%.*}
  echo "int in_${name//-/_}(void) { return 0; }" | gcc -x c - -shared -nostdlib -Wl,-soname,"lib$soname" -o "lib/lib$soname"
  ln -s "lib$soname" "lib/lib$name.so"
done
ar rc lib/libhsakmt.a

for processor in gfx908 gfx90a gfx1030 gfx1036 gfx1100; do
  put "amdgcn/bitcode/oclc_isa_version_${processor#gfx}.bc"
  put "lib/rocblas/library/TensileLibrary_lazy_$processor.dat"
  put "lib/hipblaslt/library/TensileLibrary_lazy_$processor.dat"
  put "share/miopen/db/${processor}_1.db"
done
put amdgcn/bitcode/ocml.bc
put amdgcn/bitcode/ockl.bc

put llvm/lib/clang/17.0.0/include/stddef.h
cat >clang <<'END'
#!/bin/sh
if [ "$1" = -print-resource-dir ]; then echo "${0%/bin/*}/lib/clang/17.0.0"; else echo "clang version 17.0.0"; fi
END
install -D clang llvm/bin/clang
rm clang
ln -s clang llvm/bin/clang++
for program in llvm/bin/clang-offload-bundler bin/hipcc bin/rocminfo; do
  put "$program" '#!/bin/sh'
done
chmod +x bin/* llvm/bin/*
