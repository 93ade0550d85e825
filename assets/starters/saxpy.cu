// Click a line to see its DAG and its instructions.
__global__ void saxpy(float a, const float *x,
                      float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float scaled = a * x[i];
    y[i] = scaled + y[i];
  }
}
