// CUB at its best: maps are fused in through iterators, and temporary storage is allocated ahead.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>

#include "harness.cuh"

namespace library {

// with_storage asks an algorithm how much storage it needs, and gives a call that has it.
template <class Algorithm> std::function<void()> with_storage(Trial& t, Algorithm algorithm) {
  size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  void* storage = t.alloc<char>(bytes);
  return [=]() mutable { check(algorithm(storage, bytes)); };
}

template <class Algorithm> void time(Trial& t, Algorithm algorithm) { t.time(with_storage(t, algorithm)); }

template <class F> auto by_index(F f) { return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), f); }

struct Axpy {
  float a;
  __device__ float operator()(float x, float y) const { return a * x + y; }
};

inline void saxpy(Trial& t) {
  const int n = t.dims.at(0);
  float *xs = t.units(n, 0), *ys = t.units(n, 1), *out = t.alloc<float>(n);
  t.time([&] { check(cub::DeviceTransform::Transform(cuda::std::make_tuple(xs, ys), out, n, Axpy{2.5f})); });
  t.answer(out, n);
}

struct Product {
  const float *xs, *ys;
  __host__ __device__ float operator()(int i) const { return xs[i] * ys[i]; }
};

inline void dot(Trial& t) {
  const int n = t.dims.at(0);
  const auto products = by_index(Product{t.units(n, 0), t.units(n, 1)});
  float* out = t.alloc<float>(1);
  time(t, [=](void* storage, size_t& bytes) { return cub::DeviceReduce::Sum(storage, bytes, products, out, n); });
  t.answer(out, 1);
}

inline void sum(Trial& t) {
  const int n = t.dims.at(0);
  float *xs = t.units(n, 0), *out = t.alloc<float>(1);
  time(t, [=](void* storage, size_t& bytes) { return cub::DeviceReduce::Sum(storage, bytes, xs, out, n); });
  t.answer(out, 1);
}

struct Statistics {
  __host__ __device__ float4 operator()(float x) const { return {x, x, x, x * x}; }
  __device__ float4 operator()(float4 a, float4 b) const { return {fminf(a.x, b.x), fmaxf(a.y, b.y), a.z + b.z, a.w + b.w}; }
};

inline void statistics(Trial& t) {
  const int n = t.dims.at(0);
  float* xs = t.units(n, 0);
  float4* out = t.alloc<float4>(1);
  time(t, [=](void* storage, size_t& bytes) {
    const float4 none{INFINITY, -INFINITY, 0, 0};
    return cub::DeviceReduce::TransformReduce(storage, bytes, xs, out, n, Statistics{}, Statistics{}, none);
  });
  t.answer(&out->x, 1, 4);
}

inline void scan(Trial& t) {
  const int n = t.dims.at(0);
  float *xs = t.units(n, 0), *out = t.alloc<float>(n);
  time(t, [=](void* storage, size_t& bytes) { return cub::DeviceScan::InclusiveSum(storage, bytes, xs, out, n); });
  t.answer(out, n);
}

struct Compose {
  __device__ uint2 operator()(uint2 f, uint2 g) const { return {g.x * f.x, g.x * f.y + g.y}; }
};

inline void scan_affine(Trial& t) {
  const int n = t.dims.at(0);
  uint2* maps = t.generate<uint2>(n, [] __device__(int i) { return uint2{hash(i, 0) | 1, hash(i, 1)}; });
  uint2* out = t.alloc<uint2>(n);
  time(t, [=](void* storage, size_t& bytes) { return cub::DeviceScan::InclusiveScan(storage, bytes, maps, out, Compose{}, n); });
  t.answer(&out->x, n, 2);
}

struct Square {
  __host__ __device__ float operator()(float x) const { return x * x; }
};

struct Root {
  __host__ __device__ float operator()(float x) const { return sqrtf(x); }
};

inline void running_norm(Trial& t) {
  const int n = t.dims.at(0);
  float* out = t.alloc<float>(n);
  const auto squares = thrust::make_transform_iterator(t.units(n, 0), Square{});
  const auto roots = thrust::make_transform_output_iterator(out, Root{});
  time(t, [=](void* storage, size_t& bytes) { return cub::DeviceScan::InclusiveSum(storage, bytes, squares, roots, n); });
  t.answer(out, n);
}

struct BelowHalf {
  __device__ bool operator()(float x) const { return x < 0.5f; }
};

inline void filter(Trial& t) {
  const int n = t.dims.at(0);
  float *xs = t.units(n, 0), *out = t.alloc<float>(n);
  int* kept = t.alloc<int>(1);
  time(t, [=](void* storage, size_t& bytes) { return cub::DeviceSelect::If(storage, bytes, xs, out, kept, n, BelowHalf{}); });
  t.answer(out, t.read(kept));
}

template <class T> void histogram_of(Trial& t, const T* xs, int n, int bins) {
  int* counts = t.alloc<int>(bins);
  time(t, [=](void* storage, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(storage, bytes, xs, counts, bins + 1, 0, bins, n);
  });
  t.answer(counts, bins);
}

inline void histogram_bytes(Trial& t) {
  const int n = t.dims.at(0);
  histogram_of(t, t.generate<uint8_t>(n, [] __device__(int i) { return uint8_t(hash(i, 2)); }), n, 256);
}

inline void histogram(Trial& t) {
  const int n = t.dims.at(0), bins = t.dims.at(1);
  histogram_of(t, t.indices(n, bins), n, bins);
}

inline void sort(Trial& t) {
  const int n = t.dims.at(0);
  uint32_t* keys = t.generate<uint32_t>(n, [] __device__(int i) { return hash(i, 0); });
  uint32_t* out = t.alloc<uint32_t>(n);
  time(t, [=](void* storage, size_t& bytes) { return cub::DeviceRadixSort::SortKeys(storage, bytes, keys, out, n); });
  t.answer(out, n);
}

inline void sort_segments(Trial& t) {
  const int n = t.dims.at(0);
  const Trial::Segments segments = t.segments(n, t.dims.at(1));
  float *keys = t.units(n, 0), *out = t.alloc<float>(n);
  time(t, [=](void* storage, size_t& bytes) {
    return cub::DeviceSegmentedSort::SortKeys(storage, bytes, keys, out, n, segments.count, segments.offsets, segments.offsets + 1);
  });
  t.answer(out, n);
}

template <class Input> void sum_segments(Trial& t, Input xs, Trial::Segments segments) {
  float* out = t.alloc<float>(segments.count);
  time(t, [=](void* storage, size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(storage, bytes, xs, out, segments.count, segments.offsets, segments.offsets + 1);
  });
  t.answer(out, segments.count);
}

inline void segment_sums(Trial& t) {
  const int n = t.dims.at(0);
  sum_segments(t, t.units(n, 0), t.segments(n, t.dims.at(1)));
}

struct Entry {
  const int* columns;
  const float *values, *x;
  __host__ __device__ float operator()(int i) const { return values[i] * x[columns[i]]; }
};

inline void spmv(Trial& t) {
  const int entries = t.dims.at(0), cols = t.dims.at(1);
  sum_segments(t, by_index(Entry{t.indices(entries, cols), t.units(entries, 0), t.units(cols, 1)}), t.segments(entries, 0));
}

struct Difference {
  const float *xs, *ys;
  __host__ __device__ float operator()(int i) const { return xs[i] - ys[i]; }
};

inline void drawdown(Trial& t) {
  const int n = t.dims.at(0);
  float *returns = t.units(n, 0, -0.5f), *equity = t.alloc<float>(n), *peaks = t.alloc<float>(n), *out = t.alloc<float>(1);
  const std::function<void()> passes[] = {
      with_storage(t, [=](void* storage, size_t& bytes) { return cub::DeviceScan::InclusiveSum(storage, bytes, returns, equity, n); }),
      with_storage(t, [=](void* storage, size_t& bytes) {
        return cub::DeviceScan::InclusiveScan(storage, bytes, equity, peaks, cuda::maximum<>{}, n);
      }),
      with_storage(t, [=](void* storage, size_t& bytes) {
        return cub::DeviceReduce::Max(storage, bytes, by_index(Difference{peaks, equity}), out, n);
      }),
  };
  t.time([&] {
    for (const auto& pass : passes) pass();
  });
  t.answer(out, 1);
}

const Peer peer{
    {"saxpy", saxpy},
    {"dot", dot},
    {"sum", sum},
    {"statistics", statistics},
    {"scan", scan},
    {"scan_affine", scan_affine},
    {"running_norm", running_norm},
    {"filter", filter},
    {"histogram_bytes", histogram_bytes},
    {"histogram", histogram},
    {"sort", sort},
    {"sort_segments", sort_segments},
    {"segment_sums", segment_sums},
    {"spmv", spmv},
    {"drawdown", drawdown},
};

}  // namespace library
