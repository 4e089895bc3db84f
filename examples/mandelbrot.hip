// Mandelbrot: lanes leave the loop at different times, so a mask collects them until none is left.
extern "C" __global__ __launch_bounds__(256) void mandelbrot(unsigned* picture, float left, float top, float pitch,
                                                            unsigned width, unsigned limit) {
  unsigned column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= width) return;
  float cx = left + column * pitch, cy = top - row * pitch, x = 0, y = 0;
  unsigned steps = 0;
  while (steps < limit && x * x + y * y <= 4) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    steps++;
  }
  picture[row * width + column] = steps == limit ? 0 : steps;
}
