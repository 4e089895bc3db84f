#pragma once
#include "narrow_operators.h"

#define __RG_H __half
#define __RG_H2 __half2
#define __RG_NATIVE _Float16
#include "narrow.h"
__RG_CONVERSIONS_OF(half, half2)
#undef __RG_H
#undef __RG_H2
#undef __RG_NATIVE

typedef __half half;
typedef __half2 half2;
