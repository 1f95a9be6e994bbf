title: Volkov's FMA chains in CUDA, on a current GPU
description: >
  An H100 issues an FMA every cycle on each of four schedulers, and each takes four cycles, so an
  SM needs 16 in flight: 512 threads with one chain each, or 128 with four.
gpu: h100
defines:
  ILP: [1, 2, 4]
launch:
  threads: 128..1024:128
  blocks_per_sm: 1
args: ptr, 0.5, 8
source: |                     # or the path of a .cu file
  __global__ void chains(float *out, float factor, int trips) {
      float x[ILP];
      for (int i = 0; i < ILP; i++)
          x[i] = threadIdx.x + i;
  #pragma unroll 1
      for (int trip = 0; trip < trips; trip++)
  #pragma unroll
          for (int step = 0; step < 1024; step++)
              x[step % ILP] = fmaf(x[step % ILP], factor, 1);
      for (int i = 0; i < ILP; i++)
          out[(blockIdx.x * ILP + i) * blockDim.x + threadIdx.x] = x[i];
  }
expect:
  - knee(gflops, ILP=1) == 512
  - knee(gflops, ILP=2) == 256
  - at(flops_pct, ILP=4, threads=128) > 90
  - near(at(flops_pct, ILP=1, threads=128), 25, 0.05)
