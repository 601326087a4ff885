// The seed search of shaders/rich/seeds.wgsl: the same triplets, four to a lane, with warp-wide reductions.
#pragma once
#include "ring-mixture.cuh"

namespace rich {

constexpr unsigned LANE_SEEDS = 4;
static_assert(unsigned(TUNING_ROUND_SEEDS) % (LANE_SEEDS * WARP) == 0);

__shared__ float4 offers[MAX_HITS];

__device__ bool is_in_range(float radius) { return radius >= SET_MIN_RADIUS_MM && radius <= SET_MAX_RADIUS_MM; }

__device__ float radius_cost(float radius) {
  const float excess = radius - SET_FULL_RADIUS_MM, sigmas = excess * (1 / SET_HIT_SIGMA_MM);
  return excess > 0 ? sigmas * sigmas : excess * (-TUNING_SMALL_RING_COST / SET_FULL_RADIUS_MM);
}

// Returns how many hits are free. `steps` is the sum of the log-densities.
__device__ unsigned make_offers(unsigned count, unsigned ring_count, int& steps) {
  unsigned free_count = 0;
  steps = 0;
  for (unsigned first = 0; first < count; first += WARP) {
    const unsigned hit = first + threadIdx.x;
    const float density = density_at(hits[hit], ring_count), log_density = __logf(density);
    const float2 at = hits[hit] - hits[count / 2];
    offers[hit] = {at.x, at.y, dot(at, at), __logf(1 + density) - log_density - TUNING_SHARING_COST};
    steps += __reduce_add_sync(ALL, hit < count ? __float2int_rd(GAIN_STEPS * log_density) : 0);
    append(free_hits, free_count, at, hit < count && density < TUNING_FREE_DENSITY);
  }
  __syncwarp();
  return free_count;
}

__device__ Ring seed_circle(unsigned number, unsigned free_count) {
  unsigned bits = (number + 1) * 0x9e3779b1u;
  bits = (bits ^ bits >> 15) * 0x85ebca6bu;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
  const unsigned first = (bits >> 22) * free_count >> 10, second = (bits >> 12 & 1023) * (free_count - 1) >> 10;
  unsigned third = (bits >> 2 & 1023) * (free_count - 2) >> 10;
  third += third >= second;
  const float2 a = free_hits[first];
  const float2 u = free_hits[second + (second >= first)] - a, v = free_hits[third + (third >= first)] - a;
  const float area = 2 * (u.x * v.y - u.y * v.x), inverse = 1 / (fabsf(area) < 1e-3f ? 1e-3f : area);
  const float2 to_centre = inverse * (dot(u, u) * float2{v.y, -v.x} - dot(v, v) * float2{u.y, -u.x});
  return {a + to_centre, length(to_centre), 0};
}

__device__ unsigned rounds_for(unsigned free_count) {
  return min(1 + free_count * free_count / unsigned(TUNING_FREE_SQUARED_PER_ROUND), unsigned(TUNING_MAX_ROUNDS));
}

// Writes the best seed to `rings[slot]`, and returns its gain.
__device__ float search_seeds(unsigned count, unsigned free_count, unsigned search, unsigned slot) {
  const unsigned rounds = rounds_for(free_count);
  unsigned own_key = 0;
  for (unsigned first = threadIdx.x; first < rounds * unsigned(TUNING_ROUND_SEEDS); first += LANE_SEEDS * WARP) {
    float radii[LANE_SEEDS];
    float4 terms[LANE_SEEDS];
    float gains[LANE_SEEDS] = {};
#pragma unroll
    for (unsigned seed = 0; seed < LANE_SEEDS; seed++) {
      const auto [centre, radius, _] = seed_circle((search << 16) + first + WARP * seed, free_count);
      radii[seed] = radius;
      const float scale = 1 / (2 * TUNING_REACH_SIGMAS * SET_HIT_SIGMA_MM * radius);
      terms[seed] = {-2 * scale * centre.x, -2 * scale * centre.y, scale, scale * (dot(centre, centre) - radius * radius)};
    }
#pragma unroll 4
    for (unsigned hit = 0; hit < count; hit++) {
      const float4 offer = offers[hit];
#pragma unroll
      for (unsigned seed = 0; seed < LANE_SEEDS; seed++) {
        const float4 term = terms[seed];
        const float residual = fmaf(term.x, offer.x, fmaf(term.y, offer.y, fmaf(term.z, offer.z, term.w)));
        gains[seed] += offer.w * __saturatef(fmaf(-residual, residual, 1));
      }
    }
#pragma unroll
    for (unsigned seed = 0; seed < LANE_SEEDS; seed++) {
      const unsigned steps = __float2uint_rz(GAIN_STEPS * (gains[seed] - radius_cost(radii[seed])));
      const unsigned key = steps << SEED_BITS | ((1u << SEED_BITS) - 1 - first - WARP * seed);
      if (is_in_range(radii[seed])) own_key = max(own_key, key);
    }
  }
  const unsigned key = __reduce_max_sync(ALL, own_key);
  // Drawing the winner again leaves enough registers for the loop.
  const Ring best = seed_circle((search << 16) + (~key & ((1u << SEED_BITS) - 1)), free_count);
  if (threadIdx.x == 0) rings[slot] = {best.centre + hits[count / 2], best.radius, 0};
  __syncwarp();
  return (key >> SEED_BITS) / GAIN_STEPS;
}

}  // namespace rich
