// What a HIP or CUDA file may use without including anything, for a compile that has no ROCm. Only device code is
// generated, so the host's side is declared no further than parsing needs.
//
// With __REGATTA_CUDA__ a warp has 32 lanes whatever the wave has, since CUDA programs rely on that.
#pragma once
#pragma clang system_header

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

#ifdef __REGATTA_CUDA__
// CUDA's second bound counts the blocks of a multiprocessor, which says nothing of the waves of a SIMD.
#define __launch_bounds__(size, ...) __attribute__((amdgpu_flat_work_group_size(1, size)))
#else
#define __RG_BOUNDS(size, waves, ...) __attribute__((amdgpu_flat_work_group_size(1, size), amdgpu_waves_per_eu(waves)))
#define __launch_bounds__(...) __RG_BOUNDS(__VA_ARGS__, 1, )
#endif

// Without debug information of their own, these functions count for the line that calls them.
#define __RG_INLINE inline __attribute__((always_inline, nodebug))
#define __RG_DEVICE __device__ __RG_INLINE
#define __RG_BOTH __host__ __device__ __RG_INLINE

namespace __rg {
template <bool, class T> struct only_if {};
template <class T> struct only_if<true, T> { typedef T type; };
// An argument of this type is converted to the T that the others decide.
template <class T> using same = typename only_if<true, T>::type;
template <class T, class Result> using if_number = typename only_if<__is_arithmetic(T) || __is_enum(T), Result>::type;
}

#include "hip/vectors.h"
#include "hip/grid.h"
#include "hip/warp.h"
#include "hip/atomics.h"
#include "hip/integers.h"
// The device's overloads come before the standard headers, which then take them into namespace std.
#include "hip/floats.h"
#include "hip/library.h"

#define __RG_API(name) hip##name
#include "hip/host.h"
#undef __RG_API
#define __RG_API(name) cuda##name
#include "hip/host.h"
#undef __RG_API
#include "hip/launch.h"

#ifdef __REGATTA_CUDA__
#define __CUDACC__ 1
#define __CUDA_ARCH__ 700
#define CUDART_VERSION 12000
#define CUDA_VERSION 12000
#else
#define __HIP_PLATFORM_AMD__ 1
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 2
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 60200000
#endif
