#define T double
#define WORK F64
#define NAME(op) op##_f64
#include "floating.inc"
