"""Joining and grouping, whose sizes depend on the data."""

import torch

from tasks import DEVICE, eager, hashes


@eager
def q3(items, customers):
    segments = (hashes(0, customers, 9) % 5).to(torch.uint8)
    keys = 4 * torch.arange(items // 4, device=DEVICE) + 1
    buyers, dates = (hashes(0, items // 4, 6) % customers).int(), (hashes(0, items // 4, 7) % 2400).int()
    orders, ships = keys.repeat_interleave(4), dates.repeat_interleave(4) + (hashes(0, items, 2) % 121).int()
    prices, discounts = 100 + hashes(0, items, 1) % 10**7, (hashes(0, items, 3) % 11).int()

    def run():
        chosen = ((dates < 1200) & (segments[buyers] == 1)).nonzero().squeeze(1)
        ordered, order = keys[chosen].sort()
        late = (ships > 1200).nonzero().squeeze(1)
        wanted = orders[late]
        at = torch.searchsorted(ordered, wanted).clamp_(max=len(ordered) - 1)
        hits = (ordered[at] == wanted).nonzero().squeeze(1)
        late, at = late[hits], at[hits]
        top = torch.zeros_like(ordered).index_add_(0, at, prices[late] * (100 - discounts[late])).topk(10)
        return ordered[top.indices], top.values, dates[chosen[order[top.indices]]]

    return run, ()


@eager
def rle(n, length):
    xs = torch.arange(n, device=DEVICE, dtype=torch.int32) // length
    return lambda: xs.unique_consecutive(return_counts=True), ()
