#include <regatta/hip/groups.h>
