"""What the PyTorch tasks share: their tables, and inputs that are the twins of those in Go.

Every file tasks_*.py beside this one is imported.
"""

import math

import torch

DEVICE = "cuda"

COMPILED, EAGER = {}, {}


def task(make):
    """Registers make(*dims), which gives a function for torch.compile and its arguments.

    A third result, if there is one, drives the compiled function; it is called with that
    function and the arguments.
    """
    COMPILED[make.__name__] = make
    return make


def eager(make):
    """Registers make as task does, to run as it is: a product then calls cuBLAS, and a convolution cuDNN."""
    EAGER[make.__name__] = make
    return make


def hashes(first, last, salt):
    mask = 0xFFFFFFFF
    h = (torch.arange(first, last, device=DEVICE) + (salt + 1) * 0x9E3779B9) & mask
    h = ((h ^ h >> 16) * 0x85EBCA6B) & mask
    h = ((h ^ h >> 13) * 0xC2B2AE35) & mask
    return h ^ h >> 16


def units(n, salt=0):
    out = torch.empty(n, device=DEVICE)
    piece = 1 << 23  # bounds the 64-bit temporaries
    for first in range(0, n, piece):
        last = min(first + piece, n)
        out[first:last] = (hashes(first, last, salt) >> 8) / (1 << 24)
    return out


def grid(*shape):
    return units(math.prod(shape)).reshape(shape)
