#!/bin/bash
# Usage: ways.sh CLANG FLAG...
#
# Builds the programs of this directory in the current one, in each way that the
# simulator serves, and runs them. The output must be that of ways.txt.
# HIP_LIB is the directory of the libamdhip64 to link.
set -euo pipefail

here=$(dirname "$0")
run=$here/../run
clang=("$@" --offload-arch=gfx90a -std=c++17 -fPIC -Wno-unused-command-line-argument)
# Bazel, too, links with -z now.
runtime=("$HIP_LIB/libamdhip64.so" "-Wl,-rpath,$HIP_LIB,-z,now,--allow-shlib-undefined")

echo "== two bundles"
"${clang[@]}" -c "$here/kernels.hip" "$here/second.hip"
g++ -o program kernels.o second.o "${runtime[@]}"
"$run" ./program

echo "== a shared library"
g++ -shared -o libsecond.so second.o "${runtime[@]}"
g++ -o with_library kernels.o ./libsecond.so "${runtime[@]}"
"$run" ./with_library | grep static
gcc -o open_library "$here/open_library.c"
"$run" ./open_library ./libsecond.so

echo "== a wrong constant"
"${clang[@]}" -c "$here/second.hip" -DVALUE=3 -o wrong.o
g++ -o wrong kernels.o wrong.o "${runtime[@]}"
"$run" ./wrong | grep static || echo "status $?"

echo "== rdc"
"${clang[@]}" -fgpu-rdc -c "$here/rdc_main.hip" "$here/rdc_library.hip"
"${clang[@]}" -fgpu-rdc --hip-link -no-hip-rt -o rdc rdc_main.o rdc_library.o "${runtime[@]}"
"$run" ./rdc

echo "== a module"
"${clang[@]}" --offload-arch=gfx906 --cuda-device-only -c "$here/module.hip" -o module.hsaco
g++ -D__HIP_PLATFORM_AMD__ -o load_module "$here/load_module.cc" "${runtime[@]}"
"$run" ./load_module module.hsaco Scale
