"""The torch.compile peer. Package bench describes the requests and the replies.

Each task is compiled for its exact shapes. Compiling takes far longer than timing, so several
processes compile at once; then they take turns on the device.
"""

import functools
import math
import multiprocessing.connection
import os
import sys
import time
import traceback
import types
import warnings

# Each process compiles by itself, rather than through a pool as large as the machine.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")

import torch
import torch.nn.functional as F

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")

DEVICE = "cuda"
BATCH_SECONDS, PATIENCE = 0.004, 0.3
LEAST_BATCHES, MOST_BATCHES = 3, 9
MOST_SAMPLES = 256
MOST_PROCESSES = 16

TASKS = {}


def task(make):
    """Registers make(*dims), which gives a function to compile and its arguments.

    A third result, if there is one, drives the compiled function; it is called with that
    function and the arguments.
    """
    TASKS[make.__name__] = make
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


@task
def spmv(entries, cols):
    # Sparse tensors cannot be compiled, so this is PyTorch's own product, which calls cuSPARSE.
    ends = ((1 << 33) // (hashes(0, entries // 2 + 1, 3) + 1)).cumsum(0)
    starts = F.pad(ends[: int((ends < entries).sum()) + 1].clamp(max=entries), (1, 0))
    columns = hashes(0, entries, 2) % cols
    shape = (len(starts) - 1, cols)
    matrix = torch.sparse_csr_tensor(starts.int(), columns.int(), units(entries), shape, check_invariants=False)
    return None, (matrix, units(cols, 1)), lambda _, matrix, x: matrix @ x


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


def compile_alone(f):
    """Compiles a copy of f. Compiled code hangs on the code object, and is searched on each call."""
    copy = types.FunctionType(f.__code__.replace(), f.__globals__, f.__name__, f.__defaults__, f.__closure__)
    return torch.compile(copy, dynamic=False, fullgraph=True)


class Trial:
    def __init__(self, line):
        self.id, self.task, *dims = line.split()
        self.dims = [int(d) for d in dims]
        self.compiled = None
        self.reply = None

    def prepare(self):
        """Makes the inputs anew, so that no memory is held between compiling and timing."""
        f, args, *drive = TASKS[self.task](*self.dims)
        if f and not self.compiled:
            self.compiled = compile_alone(f)
        return functools.partial(*drive, self.compiled, *args)

    def warm(self):
        self.prepare()()

    def measure(self):
        call = self.prepare()
        self.reply = [median_seconds(call), *answer(call())]

    def attempt(self, step):
        if self.reply:
            return
        try:
            step(self)
        except Exception as e:
            traceback.print_exc()
            self.reply = ["error", *repr(e)[:200].split()]
        torch.cuda.empty_cache()


def median_seconds(call):
    def batch(calls):
        start = time.perf_counter()
        for _ in range(calls):
            call()
        torch.cuda.synchronize()
        return time.perf_counter() - start

    batch(1)
    calls = 1
    while batch(calls) < BATCH_SECONDS:
        calls *= 2
    times = []
    while len(times) < MOST_BATCHES and (len(times) < LEAST_BATCHES or math.fsum(times) < PATIENCE):
        times.append(batch(calls))
    return sorted(times)[len(times) // 2] / calls


def answer(results):
    for result in results if isinstance(results, (tuple, list)) else [results]:
        n = result.numel()
        count = min(n, MOST_SAMPLES)
        positions = [i * (n - 1) // max(count - 1, 1) for i in range(count)]
        yield from ("|", n, *result.reshape(-1)[positions].tolist())


def work(trials, taken, barrier, device):
    own = []
    while True:
        with taken.get_lock():
            i = taken.value
            taken.value += 1
        if i >= len(trials):
            break
        trials[i].attempt(Trial.warm)
        own.append(trials[i])
    barrier.wait()
    with device:
        for trial in own:
            trial.attempt(Trial.measure)
            print(trial.id, *trial.reply, flush=True)
    # A process that exits tears down its context, which would disturb another's timing.
    barrier.wait()


def main():
    if not torch.cuda.is_available():
        sys.exit("PyTorch sees no GPU")
    # The last requests are the slowest to compile.
    trials = [t for t in map(Trial, sys.stdin) if t.task in TASKS][::-1]
    count = min(len(trials), os.cpu_count(), MOST_PROCESSES)
    spawn = multiprocessing.get_context("spawn")
    shared = (trials, spawn.Value("i"), spawn.Barrier(max(count, 1)), spawn.Lock())
    workers = [spawn.Process(target=work, args=shared, daemon=True) for _ in range(count)]
    for worker in workers:
        worker.start()
    while workers:
        multiprocessing.connection.wait([w.sentinel for w in workers])
        if any(w.exitcode for w in workers):
            sys.exit("a worker died")
        workers = [w for w in workers if w.is_alive()]


if __name__ == "__main__":
    main()
