from ctypes import CFUNCTYPE, c_bool, c_char_p, c_float, c_int, c_longdouble, c_ubyte, c_ulonglong, c_ushort, c_void_p

import numpy as np
import pytest

from kernelproof import BadInput, CLibrary
from kernelproof.targets.c.prototypes import Pointer, parse


@pytest.mark.parametrize(
    ("text", "returns", "parameters"),
    [
        ("void f(void)", None, []),
        ("void f(float alpha /* scale, or *x */, // rows\n int n);", None, [c_float, c_int]),
        (
            "long double f(short unsigned a, long unsigned long int, unsigned char c)",
            c_longdouble,
            [c_ushort, c_ulonglong, c_ubyte],
        ),
        ("const char *f(int (*each)(int, float), float x[static 4], bool b)", c_char_p, [Pointer, Pointer, c_bool]),
        ('extern "C" API half *CALL f(const half *__restrict x, half const *RESTRICT y)', c_void_p, [Pointer] * 2),
        (
            "__attribute__((hot)) int f(const enum ORDER order, struct s *p, float a[n][n])",
            c_int,
            [c_int, Pointer, Pointer],
        ),
    ],
)
def test_a_prototype_is_read_as_c(text, returns, parameters):
    assert parse(text) == ("f", returns, parameters)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not a C prototype"),
        ("float x", "not a C prototype"),
        ("void f(int n", "not a C prototype"),
        ("void f(int n, ...)", "not a C prototype"),
        ("void f(half x)", "unknown C type 'half'"),
        ("void f(float _Complex z)", "unknown C type 'float _Complex'"),
        ("void f(struct s x)", "a struct passes only by its address"),
    ],
)
def test_what_cannot_be_called_is_refused(text, words):
    with pytest.raises(BadInput, match=words):
        parse(text)


def test_a_call_gets_its_arguments(here):
    prototype = "long double f(float alpha /* scale */, short unsigned n, int (*twice)(int), const float *x)"
    library = CLibrary(here.write("a b/f.c", prototype + " { return alpha * twice(n) + x[1]; }"))
    twice = CFUNCTYPE(c_int, c_int)(lambda n: 2 * n)
    assert library.function(prototype)(0.5, 40_000, twice, np.float32([0, 7])) == 40_007
