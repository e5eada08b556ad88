// The launches of one thread that steer a loop which the host has queued ahead. tape.go and cycle.go launch them.
// loops.ptx is this file compiled for the oldest supported GPU: see TestLoopsPTXIsCurrent.

namespace gg {
typedef unsigned long long u64;

constexpr u64 wrong_guess_site = 0xfffffffe, first_cycle_ordinal = 0xffff0000;

// A Cycle is the state of a graph that repeats. Its launches have ordinals of their own, and number their guesses from 0.
struct Cycle { u64 ordinal, first_guess; };
}

// A wrong guess is recorded as a fault, so that later launches do nothing.
extern "C" __global__ void gpugen_check_guess(gg::u64 record_at, gg::u64 ordinal, gg::u64 address, gg::u64 guess, gg::u64 number) {
  gg::u64* record = (gg::u64*)record_at;
  const gg::u64 found = *(gg::u64*)address;
  if (record[0] == 0 && found != guess) record[0] = ordinal << 32 | gg::wrong_guess_site, record[1] = number, record[2] = found;
}

extern "C" __global__ void gpugen_start_cycle(gg::u64 cycle_at, gg::u64 ordinal, gg::u64 first_guess) {
  *(gg::Cycle*)cycle_at = {ordinal, first_guess};
}

// This ends each repeat. It gives a fault of the graph's the ordinal and the number that the host knows.
extern "C" __global__ void gpugen_repeat_cycle(gg::u64 cycle_at, gg::u64 record_at, gg::u64 guesses) {
  gg::Cycle& cycle = *(gg::Cycle*)cycle_at;
  gg::u64* record = (gg::u64*)record_at;
  const gg::u64 claim = record[0], site = claim & 0xffffffff;
  if (claim >> 32 >= gg::first_cycle_ordinal) {
    record[0] = cycle.ordinal << 32 | site;
    if (site == gg::wrong_guess_site) record[1] += cycle.first_guess;
  }
  cycle.first_guess += guesses;
}
