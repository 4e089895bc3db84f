#!/bin/sh
# Usage: check.sh REGATTA [compile options]
# Compiles kernels.hip at three levels of optimisation, simulates each kernel, and compares with the same code on the
# host. Needs clang++ and llvm-mc; LLVM_SUFFIX names their version.
set -eu
regatta=$(realpath "$1") here=$(realpath "$(dirname "$0")") suffix=${LLVM_SUFFIX--22} failed=0
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"clang++$suffix" -std=c++20 -pthread "$here/host.cpp" -o host
./host
for level in -O0 "-O2 -g" -O3; do
  "clang++$suffix" -std=c++20 -x hip --offload-arch=gfx942 --cuda-device-only -nogpuinc -nogpulib $level \
    -include "$here/../../../examples/hip_prelude.h" -S -emit-llvm "$here/kernels.hip" -o kernels.ll
  "$regatta" compile kernels.ll -o kernels.s "$@"
  "llvm-mc$suffix" -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj kernels.s -o kernels.o
  for launch in *.json; do
    name=${launch%.json}
    if "$regatta" run kernels.s --launch "$launch" | grep -qFf "$name.expected"; then
      echo "ok     $name $level"
    else
      echo "FAILED $name $level"
      failed=1
    fi
  done
done
exit $failed
