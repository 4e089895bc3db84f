#pragma once
#include "narrow_operators.h"

#define __RG_H __hip_bfloat16
#define __RG_H2 __hip_bfloat162
#define __RG_NATIVE __bf16
#include "narrow.h"
__RG_CONVERSIONS_OF(bfloat16, bfloat162)
#undef __RG_H
#undef __RG_H2
#undef __RG_NATIVE

typedef __hip_bfloat16 hip_bfloat16, __nv_bfloat16, nv_bfloat16;
typedef __hip_bfloat162 __nv_bfloat162, nv_bfloat162;
