#define T float
#define WORK F32
#define NAME(op) op##_f32
#include "floating.inc"
#include "resize.inc"
