#include <regatta/hip/bfloat.h>
