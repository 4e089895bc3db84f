#!/bin/sh
# Rebuilds each NAME.ll here from its NAME.cl or NAME.hip. Needs clang and opt; LLVM_SUFFIX names their version.
# The first line of a source becomes the first line of its IR. What a back end ignores is stripped, for readability.
set -eu
cd "$(dirname "$0")"
suffix=${LLVM_SUFFIX--22}
for source in *.cl *.hip; do
  case $source in
    *.cl) flags="-target amdgcn-amd-amdhsa -mcpu=gfx942 -cl-std=CL1.2" ;;
    *) flags="-x hip --offload-arch=gfx942 --cuda-device-only -nogpuinc -include hip_prelude.h" ;;
  esac
  name=${source%.*}
  [ -f "$name.ll" ] || continue
  {
    sed -n '1s|^//|;|p' "$source"
    "clang$suffix" $flags -nogpulib -O2 -fno-discard-value-names -fno-strict-aliasing -S -emit-llvm "$source" -o - |
      "opt$suffix" -S -passes=internalize,globaldce -internalize-public-api-list="$(echo "$name" | tr - _)" |
      sed -E '/^(; |source_filename|target datalayout|@__|@llvm|!llvm|!opencl)/d
        s/ +; preds = .*//
        s/,? !(kernel_arg_[a-z_]+|llvm\.loop|amdgpu\.noclobber) ![0-9]+//g
        s/ (noundef|local_unnamed_addr|unnamed_addr|protected|tail|captures\(none\)|align [0-9]+ captures\(none\))//g
        /^attributes/s/ "(amdgpu-no-[a-z-]+|target-features|stack-protector-buffer-size|no-trapping-math)"(="[^"]*")?//g
        /^(declare|  )/s/ #[0-9]+//' |
      awk '/^attributes/ && !/amdgpu/ { next } /^![0-9]/ && !($1 in used) { next }
        { for (i = 2; i <= NF; i++) if ($i ~ /^![0-9]+,?$/) { id = $i; sub(/,/, "", id); used[id] = 1 } print }' |
      cat -s
  } > "$name.ll"
done
