// Runs kernels.hip with a thread for each work-item. Writes NAME.json, a launch, and NAME.expected, its output.
#include <atomic>
#include <barrier>
#include <bit>
#include <cstring>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

constexpr unsigned GROUPS = 2, BLOCK = 128;
struct Index { unsigned x; };
thread_local Index threadIdx;
Index blockIdx, blockDim{BLOCK};
std::barrier<> everyone(BLOCK);

#define __global__
#define __device__
#define __shared__ static
void __syncthreads() { everyone.arrive_and_wait(); }
template <class T> T atomicAdd(T* address, T value) { return std::atomic_ref(*address).fetch_add(value); }
template <class T> T __shfl_xor(T value, int mask) {
  static T offered[BLOCK];
  offered[threadIdx.x] = value;
  __syncthreads();
  value = offered[threadIdx.x ^ mask];
  __syncthreads();
  return value;
}

#include "kernels.hip"

std::string list(const std::vector<unsigned>& words) {
  std::string text;
  for (unsigned word : words) text += (text.empty() ? "[" : ",") + std::to_string(word);
  return text + "]";
}

void run(std::string name, void (*kernel)(const unsigned*, unsigned*, Params)) {
  std::vector<unsigned> in(4 * GROUPS * BLOCK), out(in.size()), argument(sizeof(Params) / 4);
  unsigned state = 1;
  for (unsigned& word : in) state = state * 1664525 + 1013904223, word = state ^ state >> 15;
  Params params{250, -12, 5, true, 0x1234'5678'9abc'def1};
  std::memcpy(argument.data(), &params, sizeof params);
  std::ofstream(name + ".json") << R"({"kernel":")" << name << R"(","groups":[)" << GROUPS << R"(,1,1],"block":[)" << BLOCK
                                << R"(,1,1],"args":[{"type":"u32","data":)" << list(in) << R"(},{"type":"u32","data":)"
                                << list(out) << R"(},{"type":"u32","value":)" << list(argument) << "}]}";
  for (blockIdx.x = 0; blockIdx.x < GROUPS; blockIdx.x++) {
    std::vector<std::jthread> threads;
    for (unsigned x = 0; x < BLOCK; x++) threads.emplace_back([&, x] { threadIdx.x = x, kernel(in.data(), out.data(), params); });
  }
  std::ofstream(name + ".expected") << list(out);
}

int main() {
#define RUN(name) run(#name, name);
  KERNELS(RUN)
}
