/* The `opencl` target's kernels, built once for each working type T: float, double or long. */

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#include "storage.cl"

#include "elements.cl"
#include "images.cl"
#include "movement.cl"
#include "rows.cl"
#ifndef INTEGER
#include "products.cl"
#endif
