#include <regatta/hip/half.h>
