"""Single operations, and small whole programs."""

import warnings

import torch
import torch.nn.functional as F

from tasks import DEVICE, eager, grid, hashes, task, units

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")


@task
def saxpy(n):
    return lambda x, y: 2.5 * x + y, (units(n), units(n, 1))


@task
def dot(n):
    return lambda x, y: (x * y).sum(), (units(n), units(n, 1))


@task
def sum(n):
    return lambda x: x.sum(), (units(n),)


@task
def statistics(n):
    return lambda x: (x.min(), x.max(), x.sum(), (x * x).sum()), (units(n),)


@task
def scan(n):
    return lambda x: x.cumsum(0), (units(n),)


@task
def running_norm(n):
    return lambda x: (x * x).cumsum(0).sqrt(), (units(n),)


@task
def row_sums(rows, cols):
    return lambda m: m.sum(1), (grid(rows, cols),)


@task
def softmax(rows, cols):
    return lambda m: m.softmax(1), (grid(rows, cols),)


@task
def row_cdf(rows, cols):
    return lambda m: m.cumsum(1) / m.sum(1, keepdim=True), (grid(rows, cols),)


@task
def transpose(rows, cols):
    return lambda m: m.t().contiguous(), (grid(rows, cols),)


def shifted(x, axis, offset):
    """Reads by a computed index, which fuses into the reader; a padded copy might be stored."""
    n = x.shape[axis]
    at = (torch.arange(n, device=x.device) + offset).clamp(0, n - 1)
    return x[(slice(None),) * axis + (at,)]


def star_mean(x):
    total = x
    for axis in range(x.dim()):
        total = total + shifted(x, axis, -1) + shifted(x, axis, 1)
    return total * (1 / (2 * x.dim() + 1))


@task
def star_stencil(*shape):
    return star_mean, (grid(*shape),)


@task
def blur(rows, cols):
    def run(m):
        p = F.pad(m[None], (2, 2, 2, 2), mode="reflect")[0]
        weights = (1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16)
        total = 0
        for y in range(5):
            for x in range(5):
                total = total + weights[y] * weights[x] * p[y : y + rows, x : x + cols]
        return total

    return run, (grid(rows, cols),)


@task
def black_scholes(n):
    rate, volatility = 0.02, 0.3

    def normal_cdf(x):
        return 0.5 + 0.5 * torch.erf(x * 0.70710678)

    def run(spot, strike, t):
        spread = volatility * t.sqrt()
        d1 = ((spot / strike).log() + (rate + 0.5 * volatility * volatility) * t) / spread
        discounted = strike * (-rate * t).exp()
        call = spot * normal_cdf(d1) - discounted * normal_cdf(d1 - spread)
        return call, call - spot + discounted

    return run, (5 + 25 * units(n), 1 + 99 * units(n, 1), 0.25 + 9.75 * units(n, 2))


@task
def nbody(n):
    def run(x, y, z, mass):
        dx, dy, dz = x - x[:, None], y - y[:, None], z - z[:, None]
        inverse = (dx * dx + dy * dy + dz * dz + 0.01).rsqrt()
        pull = mass * inverse * inverse * inverse
        return (pull * dx).sum(1), (pull * dy).sum(1), (pull * dz).sum(1)

    return run, tuple(units(n, salt) for salt in range(4))


@task
def mandelbrot(rows, cols, limit):
    # A graph cannot leave a loop early for one element, and a longer one compiles too slowly.
    stretch = 4

    def advance(x, y, steps, cx, cy):
        for _ in range(stretch):
            steps = steps + (x * x + y * y <= 4)
            x, y = x * x - y * y + cx, 2 * x * y + cy
        return x, y, steps

    def drive(advance, cx, cy):
        x, y = torch.zeros(rows, cols, device=DEVICE), torch.zeros(rows, cols, device=DEVICE)
        steps = torch.zeros(rows, cols, dtype=torch.int32, device=DEVICE)
        for _ in range(limit // stretch):
            x, y, steps = advance(x, y, steps, cx, cy)
        return steps

    cx = torch.arange(cols, device=DEVICE) * (3 / cols) - 2.25
    cy = torch.arange(rows, device=DEVICE) * (3 / rows) - 1.5
    return advance, (cx, cy[:, None]), drive


@eager
def spmv(entries, cols):
    ends = ((1 << 33) // (hashes(0, entries // 2 + 1, 3) + 1)).cumsum(0)
    starts = F.pad(ends[: int((ends < entries).sum()) + 1].clamp(max=entries), (1, 0))
    columns = hashes(0, entries, 2) % cols
    shape = (len(starts) - 1, cols)
    matrix = torch.sparse_csr_tensor(starts.int(), columns.int(), units(entries), shape, check_invariants=False)
    return lambda matrix, x: matrix @ x, (matrix, units(cols, 1))


@task
def kmeans(n, k):
    def run(points, centres):
        home = ((points[:, None, :] - centres[:, :, None]) ** 2).sum(0).argmin(0)
        member = home == torch.arange(k, device=home.device)[:, None]
        return ((member * points[:, None, :]).sum(2) / member.sum(1)).unbind(0)

    return run, tuple(torch.stack([units(count, salt) for salt in range(4)]) for count in (n, k))


@task
def heat(rows, cols, steps):
    def drive(step, plate):
        for _ in range(steps):
            plate = step(plate)
        return plate

    return star_mean, (grid(rows, cols),), drive


@task
def drawdown(n):
    def run(returns):
        equity = returns.cumsum(0)
        return (equity.cummax(0).values - equity).max()

    return run, (units(n) - 0.5,)
