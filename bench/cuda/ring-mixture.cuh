// The refit of shaders/rich/mixture.wgsl, with shuffles for its sums.
#pragma once
#include "ring-hits.cuh"

namespace rich {

struct __align__(16) Ring {
  float2 centre;
  float radius, hits;
};

struct RingSums {
  float c, s, n, cc, cs, pull_c, pull_s, pull;
};

__shared__ Ring rings[MAX_CANDIDATES];
__shared__ float inverse_density[MAX_HITS];

__device__ float share_at(float residual) {
  float share = __saturatef(1 - residual * residual * (1 / (16 * SET_HIT_SIGMA_MM * SET_HIT_SIGMA_MM)));
  share *= share;
  share *= share;
  return share * share;
}

__device__ float density_at(float2 hit, unsigned ring_count) {
  float density = TUNING_NOISE_DENSITY;
#pragma unroll 1
  for (unsigned ring = 0; ring < ring_count; ring++) {
    density += share_at(length(hit - rings[ring].centre) - rings[ring].radius);
  }
  return density;
}

constexpr unsigned MAX_PARTS = 8;

// `MAX_PARTS` lanes share a ring; the first of them is handed its sums.
template <class Use>
__device__ void sum_rings(unsigned count, unsigned ring_count, unsigned summed_rings, Use use) {
  for (unsigned hit = threadIdx.x; hit < count; hit += WARP) inverse_density[hit] = 1 / density_at(hits[hit], ring_count);
  __syncwarp();
  for (unsigned first = 0; first < summed_rings; first += WARP / MAX_PARTS) {
    const unsigned index = first + threadIdx.x / MAX_PARTS, part = threadIdx.x % MAX_PARTS;
    const Ring ring = rings[min(index, summed_rings - 1)];
    RingSums sums{};
#pragma unroll 1
    for (unsigned hit = part; hit < count; hit += MAX_PARTS) {
      const float2 offset = hits[hit] - ring.centre;
      const float squared = dot(offset, offset) + 1e-6f, inverse = rsqrtf(squared);
      const float residual = squared * inverse - ring.radius, weight = share_at(residual) * inverse_density[hit];
      const float2 direction = inverse * offset, weighted = weight * direction;
      sums.c += weighted.x, sums.s += weighted.y, sums.n += weight;
      sums.cc += weighted.x * direction.x, sums.cs += weighted.x * direction.y;
      sums.pull_c += weighted.x * residual, sums.pull_s += weighted.y * residual, sums.pull += weight * residual;
    }
    const auto total = [](float value) {
      for (unsigned step = MAX_PARTS / 2; step > 0; step /= 2) value += __shfl_xor_sync(ALL, value, step);
      return value;
    };
    sums = {total(sums.c),  total(sums.s),      total(sums.n),      total(sums.cc),
            total(sums.cs), total(sums.pull_c), total(sums.pull_s), total(sums.pull)};
    if (part == 0 && index < summed_rings) use(index, sums);
  }
  __syncwarp();
}

__device__ Ring stepped(Ring ring, const RingSums& sums) {
  const float cc = sums.cc + 0.02f, ss = sums.n - sums.cc + 0.02f, cs = sums.cs, inverse = 1 / (cc * ss - cs * cs);
  const auto solve = [&](float2 v) { return inverse * float2{ss * v.x - cs * v.y, cc * v.y - cs * v.x}; };
  const float2 spread{sums.c, sums.s}, pull{sums.pull_c, sums.pull_s}, follow = solve(spread);
  const float information = sums.n + 0.02f - dot(follow, spread);

  const float off_axis = fminf(length(ring.centre) * (1 / SET_FULL_RADIUS_MM), TUNING_ARC_MAX_DISTANCE);
  const float gap = SET_FULL_RADIUS_MM * (TUNING_ARC_RADIUS + TUNING_ARC_RADIUS_SLOPE * off_axis) - ring.radius;
  const float width = SET_FULL_RADIUS_MM * (TUNING_ARC_SPREAD + TUNING_ARC_SPREAD_SLOPE * off_axis);
  const float shortness = fmaxf(0, 1 - information * (1 / TUNING_ARC_INFORMATION));
  const float prior = SET_ARC_PRIOR * SET_HIT_SIGMA_MM * SET_HIT_SIGMA_MM * shortness / (width * width + 0.25f * gap * gap);

  const float growth = (sums.pull - dot(follow, pull) + prior * gap) / (information + prior);
  return {ring.centre + solve(pull) - growth * follow, ring.radius + growth, 0};
}

__device__ void refit(unsigned count, unsigned ring_count) {
  sum_rings(count, ring_count, ring_count,
            [](unsigned ring, const RingSums& sums) { rings[ring] = stepped(rings[ring], sums); });
}

}  // namespace rich
