// The straight-line χ² of every combination, a thread to a frame. Made for four upright planes of eight hits:
// coordinates are in units of their error, so χ² is the sum of two squared misses with fixed coefficients.
#pragma once
#include "vectors.cuh"

namespace exhaustive {
#include "exhaustive-constants.h"

static_assert(LAYERS == 4 && PLANE_HITS == 8);
constexpr unsigned BLOCK = 128;

struct Telescope {
  float pitch[2], weight[2], z[LAYERS];
};

// The last of `POINTS` planes' miss from the line through those before, over its error, is linear in their hits.
template <int POINTS>
__device__ void miss_coefficients(const float* z, float* coefficients) {
  constexpr int BEFORE = POINTS - 1;
  float mean = 0, spread = 0;
  for (int plane = 0; plane < BEFORE; plane++) mean += z[plane] / BEFORE;
  for (int plane = 0; plane < BEFORE; plane++) spread += (z[plane] - mean) * (z[plane] - mean);
  const float lever = z[BEFORE] - mean;
  const float scale = coefficients[BEFORE] = rsqrtf(1 + 1.f / BEFORE + lever * lever / spread);
  for (int plane = 0; plane < BEFORE; plane++) {
    coefficients[plane] = -scale * (1.f / BEFORE + lever * (z[plane] - mean) / spread);
  }
}

__device__ float2 hit_of(uint4 plane, unsigned hit, float2 scale) {
  const unsigned word = hit < 4 ? (hit < 2 ? plane.x : plane.y) : (hit < 6 ? plane.z : plane.w);
  const unsigned bytes = word >> 16 * (hit & 1);
  return {scale.x * (bytes & 255), scale.y * (bytes >> 8 & 255)};
}

__global__ void __launch_bounds__(BLOCK)
    fit_frames(const uint4* __restrict__ planes, unsigned frames, Telescope telescope, unsigned* results) {
  const unsigned frame = blockIdx.x * BLOCK + threadIdx.x;
  if (frame >= frames) return;
  planes += LAYERS * frame;
  const uint4 packed[] = {planes[0], planes[1], planes[2], planes[3]};
  const float2 scale{telescope.pitch[0] * sqrtf(telescope.weight[0]), telescope.pitch[1] * sqrtf(telescope.weight[1])};
  float three[3], four[4];
  miss_coefficients<3>(telescope.z, three);
  miss_coefficients<4>(telescope.z, four);
  float2 third[PLANE_HITS], fourth[PLANE_HITS];
#pragma unroll
  for (unsigned hit = 0; hit < PLANE_HITS; hit++) {
    third[hit] = hit_of(packed[2], hit, scale);
    fourth[hit] = four[3] * hit_of(packed[3], hit, scale);
  }

  // Only the least χ² of each pair of first hits is kept; the winning pair is gone through again.
  const auto each_combination = [&](unsigned pair, auto visit) {
    const float2 first = hit_of(packed[0], pair / PLANE_HITS, scale), second = hit_of(packed[1], pair % PLANE_HITS, scale);
    const float2 start_three = three[0] * first + three[1] * second, start_four = four[0] * first + four[1] * second;
#pragma unroll
    for (unsigned one = 0; one < PLANE_HITS; one++) {
      const float2 miss_three = start_three + three[2] * third[one], predicted = start_four + four[2] * third[one];
      const float chi2 = dot(miss_three, miss_three);
#pragma unroll
      for (unsigned other = 0; other < PLANE_HITS; other++) {
        const float2 miss = predicted + fourth[other];
        visit(fmaf(miss.x, miss.x, fmaf(miss.y, miss.y, chi2)), PLANE_HITS * one + other);
      }
    }
  };
  float best = NEVER;
  unsigned best_pair = 0, best_rest = 0;
#pragma unroll 1
  for (unsigned pair = 0; pair < PLANE_HITS * PLANE_HITS; pair++) {
    const float before = best;
    each_combination(pair, [&](float chi2, unsigned) { best = fminf(best, chi2); });
    if (best < before) best_pair = pair;
  }
  best = NEVER;
  each_combination(best_pair, [&](float chi2, unsigned rest) {
    if (chi2 < best) best = chi2, best_rest = rest;
  });
  results[RESULT_SIZE * frame + RESULT_SERIAL] = PLANE_HITS * PLANE_HITS * best_pair + best_rest;
  results[RESULT_SIZE * frame + RESULT_CHI2] = __float_as_uint(best);
}

}  // namespace exhaustive
