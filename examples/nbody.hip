// N-body forces: structs by value, a tile of bodies in LDS, and a divergent test for the cut-off inside the loop.
struct Body { float x, y, z, mass; };
struct Settings { unsigned count; float softening, cutoff; };
constexpr unsigned TILE = 64;

extern "C" __global__ __launch_bounds__(TILE) void nbody(const Body* bodies, float* forces, Settings settings) {
  __shared__ Body tile[TILE];
  unsigned self = blockIdx.x * TILE + threadIdx.x;
  Body me = bodies[self];
  float fx = 0, fy = 0, fz = 0;
  for (unsigned first = 0; first < settings.count; first += TILE) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
#pragma unroll 2
    for (unsigned other = 0; other < TILE; other++) {
      float dx = tile[other].x - me.x, dy = tile[other].y - me.y, dz = tile[other].z - me.z;
      float square = dx * dx + dy * dy + dz * dz;
      if (square < settings.cutoff) {
        float inverse = __builtin_amdgcn_rsqf(square + settings.softening);
        float pull = tile[other].mass * inverse * inverse * inverse;
        fx += dx * pull, fy += dy * pull, fz += dz * pull;
      }
    }
    __syncthreads();
  }
  forces[3 * self] = fx * me.mass, forces[3 * self + 1] = fy * me.mass, forces[3 * self + 2] = fz * me.mass;
}
