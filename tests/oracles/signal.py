import numpy as np
import torch

from oracles.common import in_torch


def transform(function):
    def oracle(x, *, axes):
        if not x.numel():  # MKL refuses an empty batch
            return x.new_zeros(*x.shape[:-1], 2)
        z = x[..., 0] if x.shape[-1] == 1 else torch.view_as_complex(x.contiguous())
        return torch.view_as_real(function(z, dim=np.mod(axes, x.ndim).tolist()).resolve_conj())

    return in_torch(oracle)


ORACLES = {"fft": transform(torch.fft.fftn), "ifft": transform(torch.fft.ifftn)}
