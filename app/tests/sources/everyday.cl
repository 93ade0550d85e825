// Each kind of built-in.
__kernel void smooth(__global const float *in, __global float *out, __global int *count) {
  __local float tile[64];
  size_t i = get_global_id(0), own = get_local_id(0);
  float4 v = clamp(vload4(i, in), 0.0f, 1.0f);
  tile[own] = dot(v, exp(v)) + sqrt(v.x) + mad(v.y, v.z, fmax(v.w, 0.5f));
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[min(own + 1, get_local_size(0) - 1)] / get_num_groups(0);
  count[i + 1] = rotate(count[i], 3) + abs(count[0]);
}
