#!/bin/bash
# repacked.sh DIR: copies Debian 12's real ROCm and its clang into the shape of AMD's own install.
set -euo pipefail

llvm=/usr/lib/llvm-15
lib=/usr/lib/x86_64-linux-gnu
mkdir -p "$1"
cd "$1"
mkdir -p .info include lib/llvm/bin lib/llvm/lib/clang/15.0.6 amdgcn

echo 5.2.3-109 >.info/version
cp -rL /usr/include/{hip,hsa} include
cp -rL "$lib/amdgcn/bitcode" amdgcn
cp -P "$lib"/lib{amdhip64,hsa-runtime64}.so* lib
cp -L "$llvm"/bin/{clang,clang-offload-bundler,lld} lib/llvm/bin
cp -rL "$llvm/lib/clang/15.0.6/include" lib/llvm/lib/clang/15.0.6
ln -s clang lib/llvm/bin/clang++
ln -s lld lib/llvm/bin/ld.lld
ln -s lib/llvm llvm
