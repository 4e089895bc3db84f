// Reduction in LDS: a tree of sums between barriers, with half as many lanes at work in each round.
__kernel __attribute__((reqd_work_group_size(256, 1, 1))) void reduce(__global const float* input,
                                                                      __global float* sums, uint count) {
  __local float partial[256];
  uint lane = get_local_id(0), group = get_group_id(0), at = group * 256 + lane;
  partial[lane] = at < count ? input[at] : 0;
#pragma nounroll
  for (uint stride = 128; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < stride) partial[lane] += partial[lane + stride];
  }
  if (lane == 0) sums[group] = partial[0];
}
