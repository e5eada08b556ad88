"""Products on tensor cores, by cuBLAS."""

import torch

from tasks import eager, hashes, units


def half_product(dtype, rows, cols, depth):
    a = (units(rows * depth) - 0.5).to(dtype).reshape(rows, depth)
    b = (units(depth * cols, 1) - 0.5).to(dtype).reshape(depth, cols)
    return lambda a, b: torch.mm(a, b, out_dtype=torch.float32), (a, b)


@eager
def matmul_bf16(*dims):
    return half_product(torch.bfloat16, *dims)


@eager
def matmul_f16(*dims):
    return half_product(torch.float16, *dims)


@eager
def matmul_int8(rows, cols, depth):
    a = hashes(0, rows * depth, 0).to(torch.int8).reshape(rows, depth)
    b = hashes(0, cols * depth, 1).to(torch.int8).reshape(cols, depth)
    return torch._int_mm, (a, b.t())
