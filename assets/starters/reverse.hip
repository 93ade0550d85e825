// Click a line to see its DAG and its instructions.
__global__ void reverse(float *data) {
  __shared__ float tile[256];
  int i = blockIdx.x * 256 + threadIdx.x;
  tile[threadIdx.x] = data[i];
  __syncthreads();
  data[i] = tile[255 - threadIdx.x];
}
