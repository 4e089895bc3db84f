// Kernels in ordinary C++. Each reads and writes 4 words for each work-item; check.sh compares them with the host.
struct Params { unsigned count; short offset; unsigned char shift; bool flip; long long big; };
#define KERNEL(name) extern "C" __global__ void name(const unsigned* in, unsigned* out, Params p)
#define NOINLINE __device__ __attribute__((noinline))

__device__ unsigned self() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T, int N> struct Vec {
  T at[N];
  __device__ Vec operator+(const Vec& other) const {
    Vec sum;
    for (int i = 0; i < N; i++) sum.at[i] = at[i] + other.at[i];
    return sum;
  }
  template <class F> __device__ T fold(T start, F step) const {
    for (T item : at) start = step(start, item);
    return start;
  }
};

template <class T, int N> NOINLINE Vec<T, N> spread(unsigned seed, T step) {
  Vec<T, N> made;
  for (int i = 0; i < N; i++) made.at[i] = T(seed % 97) + T(i) * step;
  return made;
}

template <class T, int N> NOINLINE T weigh(Vec<T, N> items, unsigned skipped) {
  items.at[skipped % N] = 0;
  return items.fold(0, [&](T total, T item) { return T(total * 2 + item); });
}

KERNEL(templates) {
  unsigned i = self(), x = in[4 * i];
  out[4 * i] = weigh(spread<float, 3>(x, 0.5f) + spread<float, 3>(x >> 8, 2.0f), x >> 3);
  out[4 * i + 1] = weigh(spread<unsigned char, 7>(x, p.shift), x >> 5);
  out[4 * i + 2] = weigh(spread<double, 20>(x, 0.25), x >> 7);
  out[4 * i + 3] = weigh(spread<unsigned long long, 2>(x, p.big), x >> 9) >> 20;
}

struct __attribute__((packed)) Record { unsigned char tag; int value; unsigned low : 5, high : 11; short extra; };
union Pun { float number; unsigned bits; unsigned char bytes[4]; };

NOINLINE Record parse(unsigned word, Params p) { return {(unsigned char)word, int(word) / -7, word >> 3, word >> 9, p.offset}; }
NOINLINE void bump(Record& record, int& calls) { record.high += record.low, record.value ^= record.extra, calls++; }

KERNEL(structs) {
  unsigned i = self();
  Record records[3];
  int calls = 0;
  for (int k = 0; k < 3; k++) records[k] = parse(in[4 * i + k], p);
  for (unsigned k = 0; k <= in[4 * i] % 5; k++) bump(records[k % 3], calls);
  Record chosen = p.flip ? records[i % 3] : Record{};
  Pun pun{chosen.value % 1000 * 0.125f};
  pun.bytes[i % 2] ^= chosen.tag;
  out[4 * i] = chosen.value, out[4 * i + 1] = chosen.high + calls, out[4 * i + 2] = pun.bits, out[4 * i + 3] = chosen.extra;
}

NOINLINE void exchange(unsigned* a, unsigned* b, bool ascending) {
  if ((*a > *b) == ascending) {
    unsigned kept = *a;
    *a = *b, *b = kept;
  }
}

KERNEL(shared_memory) {
  __shared__ unsigned keys[128], histogram[16];
  __shared__ Vec<short, 3> triples[128];
  unsigned t = threadIdx.x, i = self();
  keys[t] = in[4 * i], triples[t] = spread<short, 3>(in[4 * i + 1], p.offset);
  if (t < 16) histogram[t] = 0;
  __syncthreads();
  atomicAdd(&histogram[keys[t] % 16], 1u);
  for (unsigned size = 2; size <= 128; size *= 2)
    for (unsigned step = size / 2; step > 0; step /= 2) {
      __syncthreads();
      if ((t ^ step) > t) exchange(&keys[t], &keys[t ^ step], (t & size) == 0);
    }
  __syncthreads();
  out[4 * i] = keys[t], out[4 * i + 1] = histogram[t % 16], out[4 * i + 2] = triples[127 - t].at[t % 3];
  out[4 * i + 3] = in[4 * i + 3];
  unsigned mine = in[4 * i + 2];
  exchange(&mine, &out[4 * i + 3], p.flip);
}

template <class T, class F> __device__ T across_wave(T value, F combine) {
  for (int distance = 32; distance > 0; distance /= 2) value = combine(value, __shfl_xor(value, distance));
  return value;
}

KERNEL(shuffles) {
  unsigned i = self(), x = in[4 * i];
  out[4 * i] = across_wave(x, [](unsigned a, unsigned b) { return a + b; });
  out[4 * i + 1] = across_wave(int(x), [](int a, int b) { return a < b ? a : b; });
  out[4 * i + 2] = across_wave(float(x % 64), [](float a, float b) { return a + b; });
  out[4 * i + 3] = __shfl_xor(x, p.shift);
}

struct Shape {
  __device__ virtual unsigned area(unsigned size) const = 0;
};
struct Square : Shape {
  __device__ unsigned area(unsigned size) const override { return size * size; }
};
struct Strip : Shape {
  unsigned width = 3;
  __device__ unsigned area(unsigned size) const override { return size * width; }
};

NOINLINE unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
NOINLINE unsigned digits(unsigned n) { return n < 10 ? n : n % 10 + digits(n / 10) * 3; }
__device__ unsigned (*const STEPS[])(unsigned) = {fibonacci, digits};
__device__ const short PRIMES[] = {2, 3, 5, 7, 11, 13, -17};

KERNEL(calls) {
  unsigned i = self(), x = in[4 * i];
  Square square;
  Strip strip;
  const Shape* shapes[] = {&square, &strip};
  out[4 * i] = fibonacci(x % 7), out[4 * i + 1] = digits(x), out[4 * i + 2] = STEPS[x / 8 % 2](x % 6);
  out[4 * i + 3] = shapes[x / 16 % 2]->area(PRIMES[x % 7] + "regatta"[i % 7]);
}

KERNEL(control) {
  unsigned i = self(), x = in[4 * i], total = 0, rounds = x % 9;
  if (i >= p.count) return;
  if (x & 256) goto middle;
  do {
    switch ((x >> rounds) % 11) {
      case 0: total += 5; [[fallthrough]];
      case 1: case 2: total *= 3; break;
      case 4: continue;
      case 7: total ^= x; break;
      case 8: goto done;
      case 10: total -= p.offset; break;
      default: total++;
    }
  middle:
    total += rounds;
  } while (rounds-- > 0);
done:
  unsigned __int128 wide = (unsigned __int128)p.big * in[4 * i + 1] << p.shift;
  out[4 * i] = total, out[4 * i + 1] = wide / (x | 1) >> 30, out[4 * i + 2] = p.big % int(x | 1);
  out[4 * i + 3] = __builtin_popcountll(wide >> 17) + __builtin_clz(x | 1) + unsigned(__builtin_sqrt(double(x)));
}

#define KERNELS(each) each(templates) each(structs) each(shared_memory) each(shuffles) each(calls) each(control)
