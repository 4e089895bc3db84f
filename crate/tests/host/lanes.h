// Runs `lane`, which the program defines, on each of LANES inputs: in a loop on the host, and as a kernel on the GPU.
#include <stddef.h>
#include <stdint.h>

#define LANES 48
// The bytes that `lane` gets of global memory, and of LDS.
#define GLOBAL_BYTES 4096
#define SHARED_BYTES 1024
#define NOINLINE __attribute__((noinline))

static uint64_t lane(uint64_t input, void *global, void *shared);

static inline uint64_t mix(uint64_t hash, uint64_t value) { return (hash << 7 | hash >> 57) * 5 ^ value; }

#ifdef __AMDGPU__

#define TICK() 0

static __attribute__((address_space(3), loader_uninitialized, aligned(16))) char shared_memory[LANES][SHARED_BYTES];

#ifdef __cplusplus
extern "C"
#endif
__attribute__((amdgpu_kernel)) void lanes(uint64_t *words, char *global_memory) {
    unsigned id = __builtin_amdgcn_workitem_id_x();
    // An input of zero turns the lane off.
    if (words[id]) words[id] = lane(words[id], global_memory + id * GLOBAL_BYTES, (void *)shared_memory[id]);
}

#else

#ifdef __cplusplus
extern "C" {
#endif
int printf(const char *, ...);
int scanf(const char *, ...);
#ifdef __cplusplus
}
#endif

// A program may count its steps. A lane that takes too many for the simulator has no result.
static int fuel;
static void *out_of_fuel[5];
static NOINLINE int give_up(void) { __builtin_longjmp(out_of_fuel, 1); }
#define TICK() (--fuel < 0 && give_up())

int main(void) {
    static __attribute__((aligned(16))) char global[GLOBAL_BYTES], shared[SHARED_BYTES];
    static uint64_t input;
    while (scanf("%lu", &input) == 1) {
        fuel = 600;
        if (__builtin_setjmp(out_of_fuel) == 0) {
            uint64_t result = lane(input, global, shared);
            printf("%lu %lu\n", input, result);
        } else {
            printf("0 0\n");
        }
    }
    return 0;
}

#endif
