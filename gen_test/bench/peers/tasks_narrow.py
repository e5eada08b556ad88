"""Products with 16-bit floats."""

import torch

from tasks import eager, grid, units


def times_vector(rows, cols, kind):
    sixteenths = grid(rows, cols).mul_(16).floor_().div_(16)
    return torch.mv, (sixteenths.to(kind), units(cols, 1).to(kind))


@eager
def matvec_bf16(rows, cols):
    return times_vector(rows, cols, torch.bfloat16)


@eager
def matvec_f16(rows, cols):
    return times_vector(rows, cols, torch.float16)
