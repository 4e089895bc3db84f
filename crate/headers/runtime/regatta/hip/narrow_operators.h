// The operators of the 16-bit floats. Only two of one type meet here: any other sum goes by way of float.
#pragma once
#include <regatta/hip.h>

namespace __rg {
// Has `one` for a 16-bit float, and `two` for a pair of them.
template <class> struct narrow {};
}

#define __RG_NARROW_OPERATOR(name, op)                                                                             \
  template <class H> __RG_BOTH typename __rg::narrow<H>::one operator op(H a, H b) { return __h##name(a, b); }     \
  template <class H> __RG_BOTH typename __rg::narrow<H>::two operator op(H a, H b) { return __h##name##2(a, b); }  \
  template <class H> __RG_BOTH typename __rg::narrow<H>::one& operator op##=(H& a, __rg::same<H> b) { return a = a op b; } \
  template <class H> __RG_BOTH typename __rg::narrow<H>::two& operator op##=(H& a, H b) { return a = a op b; }
__RG_NARROW_OPERATOR(add, +) __RG_NARROW_OPERATOR(sub, -) __RG_NARROW_OPERATOR(mul, *) __RG_NARROW_OPERATOR(div, /)
template <class H> __RG_BOTH typename __rg::narrow<H>::one operator-(H a) { return -a.__value; }
template <class H> __RG_BOTH typename __rg::narrow<H>::two operator-(H a) { return {-a.x, -a.y}; }
