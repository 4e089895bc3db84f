#include <regatta/hip.h>
