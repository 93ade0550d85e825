// Click a line to see its DAG and its instructions.
kernel void blend(global float *a,
                  global const float *b, float share) {
  size_t i = get_global_id(0);
  a[i] += (b[i] - a[i]) * share;
}
