#!/bin/bash
# amd_repository.sh classic|therock DIR: writes an unsigned apt repository with the suite "stable".
#
# The packages have AMD's names, dependencies and placement of files: those of ROCm 7.2.2, or of TheRock's 7.14, as the locks
# of zml/zml and the package.json of ROCm/TheRock give them. The compiler and the runtime are Debian's, and the libraries are
# made up. Each library NAME has a function NAME_works, which looks for its kernels for gfx90a from its own real path.
set -euo pipefail

layout=$1 here=$(dirname "$(readlink -f "$0")")
mkdir -p "$2"/{packs,pool,dists/stable/main/binary-amd64}
cd "$2"
declare -A depends

# Name, library, header with the version, its macros' prefix, the headers that NAME/NAME.h includes, and then
# TheRock's package and kernel pack, and the classic package and kernel file.
libraries='
rocblas   rocblas   internal/rocblas-version.h   ROCBLAS_VERSION_   -                      blas   blas   rocblas    lib/rocblas/library/Kernels-T.hsaco
hipblas   hipblas   hipblas-version.h            hipblasVersion     hipblas-common         blas   -      hipblas    -
hipblaslt hipblaslt hipblaslt-version.h          HIPBLASLT_VERSION_ hipblas-common,hipblas blas   blas   hipblaslt  lib/hipblaslt/library/Kernels-T.hsaco
rocsolver rocsolver rocsolver-version.h          ROCSOLVER_VERSION_ rocblas                solver blas   rocsolver  -
hipsolver hipsolver internal/hipsolver-version.h hipsolverVersion   -                      solver -      hipsolver  -
rocsparse rocsparse rocsparse-version.h          ROCSPARSE_VERSION_ -                      sparse blas   rocsparse  -
hipsparse hipsparse hipsparse-version.h          hipsparseVersion   -                      sparse -      hipsparse  -
rocrand   rocrand   rocrand_version.h            ROCRAND_VERSION    -                      rand   rand   rocrand    -
hiprand   hiprand   hiprand_version.h            HIPRAND_VERSION    rocrand                rand   -      hiprand    -
rocfft    rocfft    rocfft-version.h             rocfft_version_    -                      fft    fft    rocfft     -
hipfft    hipfft    hipfft-version.h             hipfftVersion      -                      fft    -      hipfft     -
miopen    MIOpen    version.h                    MIOPEN_VERSION_    -                      dnn    miopen miopen-hip share/miopen/db/T68.db
rccl      rccl      rccl.h                       NCCL_              -                      rccl   rccl   rccl       -
rocprim   -         rocprim_version.hpp          ROCPRIM_VERSION_   -                      ccl    -      rocprim    -
hipcub    -         hipcub_version.hpp           HIPCUB_VERSION_    rocprim                ccl    -      hipcub     -'

if [ "$layout" = classic ]; then
  root=opt/rocm-7.2.2 version=1.0.70202-86 prefix='' runtime=hip-runtime-amd common=hipblas-common-dev
  depends=(
    [rocm-core]=python3 [rocm-llvm]='rocm-core,libstdc++-5-dev|libstdc++-11-dev' [rocm-device-libs]=rocm-core [hipcc]=rocm-llvm [comgr]=rocm-core
    [hsa-rocr]=rocm-core [rocminfo]='hsa-rocr,pciutils' [hip-runtime-amd]='comgr,rocminfo,hsa-rocr' [hip-dev]='hipcc,rocm-llvm,hip-runtime-amd'
    [rocblas]='hip-runtime-amd,hipblaslt' [hipblas]='rocblas,rocsolver' [hipblaslt]=rocm-core [hipblaslt-dev]='hipblaslt,hipblas-common-dev'
    [rocsolver]=rocblas [hipsolver]='rocsolver,rocblas' [rocsparse]=rocblas [hipsparse]=rocsparse [hiprand]=rocrand [hipfft]=rocfft
    [miopen-hip]='rocrand,hipblaslt,rocblas' [rccl]=hip-runtime-amd
  )
else
  root=opt/rocm/core-7.14 version=7.14.0-3 prefix=amdrocm- runtime=runtime7.14 common=hipblas-common-dev7.14
  depends=(
    [sysdeps7.14]=libc6 [base7.14]='python3,runtime7.14' [llvm7.14]='sysdeps7.14,runtime7.14' [llvm-dev7.14]=llvm7.14
    [runtime7.14]='sysdeps7.14,base7.14,llvm7.14' [runtime-dev7.14]='runtime7.14,llvm-dev7.14' [math-common7.14]=libc6
    [blas-host7.14]='runtime7.14,solver-host7.14' [solver-host7.14]='math-common7.14,sparse-host7.14,blas-host7.14'
    [sparse-host7.14]='blas-host7.14,runtime7.14' [dnn-host7.14]='runtime7.14,blas-host7.14'
  )
fi

add() { mkdir -p "$(dirname "packs/$1/$root/$2")" && cat >>"packs/$1/$root/$2"; }

# Like AMD's, each library needs one of the core, and finds it by its own run path.
"$here/repacked.sh" "packs/$runtime/$root"
helpers=packs/$runtime/$root/lib/llvm/lib
echo 'int helper(void) { return 7; }' | gcc -shared -x c - -o "$helpers/libhelper.so" -Wl,-soname,libhelper.so
echo | add "$common" include/hipblas-common/hipblas-common.h

while read -r name library header macro includes stem pack classic kernels; do
  package=$classic headers=$classic-dev
  if [ "$layout" = therock ]; then
    package=$stem-host7.14 headers=$stem-dev7.14 kernels=-
    [ "$pack" = - ] || kernels=.kpack/${pack}_lib_T.kpack
    for target in gfx90a gfx1030 gfx1031; do
      case $stem-$target in ccl-* | dnn-gfx1031) continue ;; esac
      depends[${stem}7.14-$target]=$package
      [ "$pack" = - ] || echo kernels | add "${pack/miopen/dnn}7.14-$target" "${kernels/T/$target}"
    done
  else
    [ "$library" = - ] || depends[$headers]=${depends[$headers]:-$package}
    [ "$kernels" = - ] || echo kernels | add "$package" "${kernels/T/gfx90a}"
  fi
  case $macro in
    *Version) printf "#define $macro%s 5\n" Major Minor Patch ;;
    *VERSION) echo "#define $macro 500505" ;;
    *version_) printf "#define $macro%s 5\n" major minor patch ;;
    *) printf "#define $macro%s 5\n" MAJOR MINOR PATCH ;;
  esac | add "$headers" "include/$name/$header"
  {
    for other in ${includes//[,]/ }; do # Under a condition, as hipRAND has it, so that only the table of components can know.
      [ "$other" = - ] || printf '#ifndef __HIP_PLATFORM_NVIDIA__\n#include <%s/%s.h>\n#endif\n' "$other" "$other"
    done
    if [ "$library" = - ]; then echo "#define ${name}_works() 1"; else echo "extern \"C\" int ${name}_works();"; fi
  } | add "$headers" "include/$name/$name.h"
  [ "$library" != - ] || continue

  mkdir -p "packs/$package/$root/lib"
  file=${kernels/T/gfx90a}
  gcc -shared -fPIC -x c - -o "packs/$package/$root/lib/lib$library.so.5.5" -Wl,-soname,"lib$library.so.5" \
    -L"$helpers" -lhelper -Wl,--enable-new-dtags,-rpath,\$ORIGIN/llvm/lib <<END
#define _GNU_SOURCE
#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int helper(void);
int ${name}_works(void) {
  Dl_info self;
  char kernels[8192];
  dladdr((void*)${name}_works, &self);
  snprintf(kernels, sizeof kernels, "%s/../${file#-}", dirname(realpath(self.dli_fname, NULL)));
  return helper() == 7 && access(kernels, R_OK) == 0;
}
END
  ln -s "/$root/lib/lib$library.so.5.5" "packs/$package/$root/lib/lib$library.so"
done <<<"${libraries#?}"

for name in "${!depends[@]}"; do mkdir -p "packs/$name"; done
echo 2.0 >debian-binary
for dir in packs/*; do
  name=${dir#packs/}
  tar -C "$dir" -cf data.tar .
  ar rcS "pool/$name.deb" debian-binary data.tar
  needs=$(sed -E "s/[a-z-]+7\.14/$prefix&( = $version)/g" <<<"${depends[$name]:-libc6}")
  printf 'Package: %s\nVersion: %s\nDepends: %s\nFilename: %s\nSize: %s\nSHA256: %s\n\n' \
    "$prefix$name" "$version" "$needs" "pool/$name.deb" "$(stat -c %s "pool/$name.deb")" "$(sha256sum <"pool/$name.deb" | cut -c-64)"
done >dists/stable/main/binary-amd64/Packages
rm -r packs data.tar debian-binary
cd dists/stable
index=main/binary-amd64/Packages
printf 'SHA256:\n %s %s %s\n' "$(sha256sum <$index | cut -c-64)" "$(stat -c %s $index)" $index >Release
