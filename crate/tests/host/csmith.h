// Takes the place of Csmith's own header, which needs a C library.
#include "lanes.h"

#include <limits.h>

#define STATIC static
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define FUNC_NAME(name) (safe_##name)
#define UNSAFE_FLOAT
#include <safe_math.h>

// `main` has become a function that gives a hash of all global variables.
#define platform_main_begin() uint64_t hash = 0
#define crc32_gentab()
#define transparent_crc(value, name, verbose) hash = mix(hash, value)
#define platform_main_end(checksum, verbose) return hash
#define printf(...) 0

#ifndef __AMDGPU__
#define for(...) for (__VA_ARGS__) if (TICK()) {} else
#define goto if (TICK()) {} else goto
#endif
