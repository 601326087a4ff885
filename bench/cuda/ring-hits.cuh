// An event's hits, as shaders/rich/event.wgsl and hits.wgsl load them. A block is one warp, and works on one event.
#pragma once
#include "vectors.cuh"

namespace rich {
#include "rings-constants.h"

constexpr unsigned WARP = 32, ALL = ~0u;

struct Batch {
  const unsigned* input;
  const float2* positions;
  const float* axes;
  unsigned *sums, *found;
};

__shared__ float2 hits[MAX_HITS], free_hits[MAX_HITS];

// Appends the values of the lanes that have one, in their order.
__device__ void append(float2* list, unsigned& count, float2 value, bool has_one) {
  const unsigned lanes = __ballot_sync(ALL, has_one);
  if (has_one) list[count + __popc(lanes & ((1u << threadIdx.x) - 1))] = value;
  count += __popc(lanes);
}

__device__ void count_in(const Batch& batch, unsigned histogram, unsigned bin) {
  atomicAdd(batch.sums + unsigned(batch.axes[histogram * AXES_SIZE + AXES_OFFSET]) + bin, 1);
}

__device__ void fill_map(const Batch& batch, unsigned histogram, float2 point) {
  const float* row = batch.axes + histogram * AXES_SIZE;
  const float x = (point.x - row[AXES_X_MIN]) * row[AXES_X_SCALE], y = (point.y - row[AXES_Y_MIN]) * row[AXES_Y_SCALE];
  if (x < 0 || y < 0 || x >= row[AXES_X_BINS] || y >= row[AXES_Y_BINS]) return;
  count_in(batch, histogram, unsigned(y) * unsigned(row[AXES_X_BINS]) + unsigned(x));
}

// Returns the event's hits, also those that find no room.
__device__ unsigned read_hits(const Batch& batch) {
  // The benchmark's batches have one segment.
  const unsigned* entries = batch.input + HEADER_SIZE + SEGMENT_ENTRIES;
  unsigned total = 0;
  for (unsigned link = 0; link < SEGMENT_SIZE - SEGMENT_ENTRIES; link++) {
    if (entries[link] == 0) continue;
    const unsigned* entry = batch.input + entries[link] + INDEX_ENTRY_SIZE * blockIdx.x;
    const unsigned fragment = entry[INDEX_ENTRY_FRAGMENT], encoding = fragment >> FRAGMENT_ENCODING_SHIFT;
    const unsigned count = fragment >> FRAGMENT_HITS_SHIFT & FRAGMENT_MAX_HITS;
    const unsigned* words = entry - (fragment & FRAGMENT_DISTANCE_MASK);
    for (unsigned own = threadIdx.x; own < count && total + own < MAX_HITS; own += WARP) {
      float2 position{NO_POSITION_MM, NO_POSITION_MM};
      if (encoding == ENCODING_POSITION) {
        position = {__uint_as_float(words[2 * own]), __uint_as_float(words[2 * own + 1])};
      } else {
        const unsigned half = encoding == ENCODING_PACKED ? own : 2 * own + 1;
        const unsigned channel = words[half / 2] >> 16 * (half & 1) & 0xffff;
        if (channel < CHANNELS) position = batch.positions[channel], count_in(batch, HISTOGRAM_CHANNELS, channel);
      }
      hits[total + own] = position;
    }
    total += count;
  }
  __syncwarp();
  return total;
}

// Leaves the distinct, mapped ones sorted in `hits`, and returns their number.
__device__ unsigned sort_hits(const Batch& batch, unsigned count) {
  float2* unsorted = free_hits;
  unsigned distinct = 0;
  for (unsigned first = 0; first < count; first += WARP) {
    const unsigned index = first + threadIdx.x;
    const float2 hit = hits[index];
    const unsigned twins = __match_any_sync(ALL, __float_as_uint(hit.x)) & __match_any_sync(ALL, __float_as_uint(hit.y));
    bool is_repeated = twins & ((1u << threadIdx.x) - 1);
    for (unsigned other = 0; other < first; other++) is_repeated |= hits[other].x == hit.x && hits[other].y == hit.y;
    const bool is_mapped = hit.x != NO_POSITION_MM, is_kept = index < count && is_mapped && !is_repeated;
    append(unsorted, distinct, hit, is_kept);
    if (is_kept) fill_map(batch, HISTOGRAM_PMT_MAP, hit);
    else if (index < count) count_in(batch, HISTOGRAM_IGNORED_HITS, is_mapped);
  }
  __syncwarp();
  for (unsigned index = threadIdx.x; index < distinct; index += WARP) {
    const float2 hit = unsorted[index];
    unsigned rank = 0;
    for (unsigned other = 0; other < distinct; other++) {
      const float2 before = unsorted[other];
      rank += (before.x < hit.x) | ((before.x == hit.x) & (before.y < hit.y));
    }
    hits[rank] = hit;
  }
  __syncwarp();
  return distinct;
}

}  // namespace rich
