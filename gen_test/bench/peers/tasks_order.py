"""Sorts and selections."""

import torch

from tasks import eager, grid, hashes, units


def ticks(n, symbols):
    time = 17 * 10**17 + (hashes(0, n, 0) << 12) + (hashes(0, n, 3) >> 20)
    return time, (hashes(0, n, 1) % symbols).int(), (hashes(0, n, 2) % 100000).float() / 128


@eager
def argsort(n):
    return lambda x: x.argsort(stable=True), (units(n),)


@eager
def multikey_sort(n, symbols):
    def run(time, symbol, price):
        by_time = time.argsort(stable=True)
        ordered, by_symbol = symbol[by_time].sort(stable=True)
        order = by_time[by_symbol]
        return time[order], ordered, price[order]

    return run, ticks(n, symbols)


@eager
def quartiles(n, symbols):
    def run(_, symbol, price):
        prices, by_price = price.sort()
        ordered, order = symbol[by_price].sort(stable=True)
        names, counts = ordered.unique_consecutive(return_counts=True)
        starts = counts.cumsum(0) - counts
        return names, *(prices[order[starts + q * counts // 4]] for q in (1, 2, 3))

    return run, ticks(n, symbols)


@eager
def top(n, k):
    return lambda x: x.topk(k).values, (units(n),)


@eager
def median(n):
    # Negating makes PyTorch's lower median the upper one, at the price of one small launch.
    return lambda x: -x.median(), (-units(n),)


@eager
def knn_one(rows, width, k):
    return lambda db, query: (db @ query).topk(k).values, (grid(rows, width), units(width, 1))


@eager
def knn_batch(rows, width, k, count):
    def run(db, queries):
        scores = (queries @ db.T).topk(k, dim=1).values
        return scores[0], scores[-1]

    return run, (grid(rows, width), units(count * width, 1).reshape(count, width))
