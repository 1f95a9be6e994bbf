title: A register-tiled GEMM under register caps and launch bounds
description: >
  Each thread keeps 8 x 8 sums in registers. A cap lets more blocks in, but what no longer fits is
  spilt on every trip. With __launch_bounds__ the compiler ignores the cap.
gpu: a100
params:
  n: 2304
  depth: 128
launch:
  threads: 256
  grid: n/128 x n/128
args: ptr, ptr, ptr, n, depth
variants:
  capped:
    maxregs: [64, 80, 128, 255]
  bounded:
    defines: {BLOCKS: [2, 4]}
    maxregs: 80
source: |                     # or the path of a .cu file
  #ifdef BLOCKS
  #define BOUNDS __launch_bounds__(256, BLOCKS)
  #else
  #define BOUNDS
  #endif

  // c = transpose(a) b, where a and b have `depth` rows of n.
  __global__ void BOUNDS gemm(const float4 *a, const float4 *b, float4 *c, int n, int depth) {
      __shared__ float4 tile_a[8][32], tile_b[8][32];
      int row = threadIdx.x / 16, column = threadIdx.x % 16;
      int load_row = threadIdx.x / 32, load_column = threadIdx.x % 32;
      float sums[8][8] = {};
      for (int first = 0; first < depth; first += 8) {
          int at = (first + load_row) * (n / 4) + load_column;
          tile_a[load_row][load_column] = a[at + blockIdx.y * 32];
          tile_b[load_row][load_column] = b[at + blockIdx.x * 32];
          __syncthreads();
  #pragma unroll
          for (int k = 0; k < 8; k++) {
              float4 left[] = {tile_a[k][row], tile_a[k][row + 16]};
              float4 right[] = {tile_b[k][column], tile_b[k][column + 16]};
              for (int i = 0; i < 8; i++)
                  for (int j = 0; j < 8; j++)
                      sums[i][j] += ((float *)left)[i] * ((float *)right)[j];
          }
          __syncthreads();
      }
      for (int i = 0; i < 8; i++) {
          int at = (blockIdx.y * 128 + i / 4 * 64 + row * 4 + i % 4) * (n / 4) + blockIdx.x * 32;
          for (int j = 0; j < 8; j += 4)
              c[at + j * 4 + column] = {sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]};
      }
  }
plots:
  - {x: maxregs, y: gflops, where: {variant: capped}}
expect:
  - at(spill_bytes, variant=capped, maxregs=128) == 0
  - at(spill_bytes, variant=capped, maxregs=64) > 0
  - at(occupancy_pct, variant=capped, maxregs=64) > at(occupancy_pct, variant=capped, maxregs=128)
  - at(time_us, variant=capped, maxregs=64) > at(time_us, variant=capped, maxregs=128)
  - at(regs, variant=bounded, BLOCKS=2) > 80
