// Long loops, whose listing serves the tests and the benchmark of extrapolation.
#define FIRST (blockIdx.x * blockDim.x + threadIdx.x)
#define STRIDE (gridDim.x * blockDim.x)

extern "C" {

__global__ void saxpy(int n, const float *x, float *y) {
    for (int i = FIRST; i < n; i += STRIDE)
        y[i] += 2 * x[i];
}

__global__ void copy(size_t n, const float4 *x, float4 *y) {
    for (size_t i = FIRST; i < n; i += STRIDE)
        y[i] = x[i];
}

// The compiler divides to find the trips, and unrolls them by four.
__global__ void scale(long long n, const double *x, double *y) {
    for (long long i = FIRST; i < n; i += STRIDE)
        y[i] = 2 * x[i];
}

__global__ void sum(size_t n, const float *x, float *total) {
    float own = 0;
    for (size_t i = FIRST; i < n; i += STRIDE)
        own += x[i];
    for (int distance = 16; distance > 0; distance /= 2)
        own += __shfl_down_sync(~0U, own, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, own);
}

// A block for each row of n.
__global__ void rows(size_t n, const float *x, float *y) {
    float own = 0;
    for (size_t i = threadIdx.x; i < n; i += blockDim.x)
        own += x[blockIdx.x * n + i];
    y[FIRST] = own;
}
}
