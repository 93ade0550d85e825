// A whole program as people write one, with each kind of built-in.
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>

__device__ float warp_sum(float value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2)
    value += __shfl_down_sync(0xffffffff, value, offset);
  return value;
}

__global__ void __launch_bounds__(256) reduce(const float4 *in, float *total, int *count, int n) {
  __shared__ float partial[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 v = in[min(i, n - 1)];
  partial[threadIdx.x] = expf(v.x) + sqrtf(v.y) * logf(v.z) + fmaxf(sinf(v.w), rsqrtf(v.x));
  __syncthreads();
  float sum = warp_sum(partial[255 - threadIdx.x] + powf(v.x, v.y) / gridDim.x);
  if (__any_sync(0xffffffff, sum > 0)) atomicAdd(total, sum);
  atomicMax(count, __popc(__ballot_sync(0xffffffff, i < n)));
  atomicCAS(count + 1, 0, __shfl_xor_sync(0xffffffff, i, 1));
}

int main() {
  float *total;
  cudaMalloc(&total, sizeof(float));
  reduce<<<dim3(4), 256>>>(nullptr, total, nullptr, 1000);
  printf("%s %f\n", cudaGetErrorString(cudaDeviceSynchronize()), sqrt(2.0));
}
