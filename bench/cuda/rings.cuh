// The default ring finder: the steps of shaders/rich/likelihood.wgsl and rings.wgsl, with no barrier beyond a warp.
#pragma once
#include "ring-seeds.cuh"

namespace rich {

__shared__ Ring best_rings[MAX_CANDIDATES];

__device__ float needed_gain(unsigned count, unsigned free_count, unsigned ring_count, float gain) {
  const float crowd = fmaxf(0, free_count - gain / TUNING_HIT_GAIN - 2);
  const float brightness = fmaxf(1, (count - free_count) / (TUNING_BRIGHT_HITS * max(ring_count, 1u)));
  return (SET_MIN_RING_GAIN - TUNING_REFIT_GAIN) * brightness + (ring_count >= FITTED_RINGS ? TUNING_PILE_UP_COST : 0) +
         fminf(TUNING_CROWD_COST * crowd, TUNING_MAX_CROWD_COST);
}

__device__ unsigned find(unsigned count, bool& is_cut) {
  const unsigned lane = threadIdx.x;
  unsigned ring_count = 0, best_count = 0, searches = 0, singles = 0, trials = 0, turn = 0, replaced = 0;
  unsigned limit = MAX_CANDIDATES, spent = 0;
  int best_steps = -0x7fffffff;
  bool needs_refit = false, is_done = false;
  for (unsigned trial = 0; !is_done; trial++) {
    int steps;
    for (;; ring_count++, needs_refit = true) {
      if (needs_refit) refit(count, ring_count);
      const unsigned free_count = make_offers(count, ring_count, steps);
      spent += WORK_STEP;
      if (ring_count == limit || free_count < TUNING_MIN_FREE_HITS) break;
      spent += rounds_for(free_count) * (WORK_ROUND + count);
      is_cut = spent > unsigned(SET_MAX_WORK);
      if (is_cut) break;
      const float gain = search_seeds(count, free_count, searches++, ring_count);
      if (gain <= (replaced > 0 ? SET_MIN_RING_GAIN / 2 : needed_gain(count, free_count, ring_count, gain))) break;
    }
    const Ring own = rings[min(lane, MAX_CANDIDATES - 1)];
    const int cost = GAIN_STEPS * (SET_MIN_RING_GAIN + fminf(radius_cost(own.radius), 100));
    steps -= __reduce_add_sync(ALL, lane < ring_count ? cost : 0);
    turn++;
    if (steps > best_steps) {
      best_steps = steps, best_count = ring_count, turn = 0;
      if (lane < ring_count) best_rings[lane] = own;
    }
    if (trial == 0 && ring_count > 1) {
      singles = ring_count;
      trials = ring_count >= TUNING_CROWDED_RINGS ? 2 * singles : singles;
    }
    is_done = trial == trials || best_count <= 1 || is_cut;
    replaced = is_done ? 0 : trial < trials - singles ? 2 : 1;
    ring_count = best_count - replaced;
    limit = best_count;
    needs_refit = trials > singles;
    __syncwarp();
    if (lane < ring_count) rings[lane] = best_rings[((is_done ? 0 : turn + replaced) + lane) % best_count];
    __syncwarp();
  }
#pragma unroll 1
  for (unsigned repeat = 0; repeat < TUNING_FINAL_REFITS && ring_count > 0; repeat++) refit(count, ring_count);
  return ring_count;
}

// Keeps the candidates that own enough hits, those with the most first.
__device__ unsigned keep_rings(unsigned count, unsigned candidates) {
  const unsigned lane = threadIdx.x;
  unsigned own_hits = 0, noise = count;
  for (unsigned first = 0; first < count; first += WARP) {
    unsigned owner = MAX_CANDIDATES;
    float nearest = first + lane < count ? TUNING_REACH_SIGMAS * SET_HIT_SIGMA_MM : -1;
    for (unsigned ring = 0; ring < candidates; ring++) {
      const float offset = fabsf(length(hits[first + lane] - rings[ring].centre) - rings[ring].radius);
      if (offset < nearest) owner = ring, nearest = offset;
    }
    for (unsigned ring = 0; ring < candidates; ring++) {
      const unsigned owned = __popc(__ballot_sync(ALL, owner == ring));
      noise -= owned;
      if (lane == ring) own_hits += owned;
    }
  }
  Ring own = rings[min(lane, MAX_CANDIDATES - 1)];
  const float needed = fminf(TUNING_MIN_OWN_HITS + TUNING_OWN_HITS_PER_NOISE * (noise - 1.f), TUNING_SURE_OWN_HITS);
  const bool is_kept = lane < candidates && own_hits >= fmaxf(needed, MIN_KEPT_HITS) && is_in_range(own.radius);
  own.hits = is_kept ? own_hits : 0;
  unsigned rank = 0;
  for (unsigned other = 0; other < candidates; other++) {
    const float other_hits = __shfl_sync(ALL, own.hits, other);
    rank += (other_hits > own.hits) | ((other_hits == own.hits) & (other < lane));
  }
  __syncwarp();
  if (is_kept) rings[rank] = own;
  __syncwarp();
  return __popc(__ballot_sync(ALL, is_kept));
}

__global__ void __launch_bounds__(WARP, 32) find_rings(Batch batch) {
  const unsigned total = read_hits(batch), count = sort_hits(batch, min(total, MAX_HITS));
  bool is_cut = false;
  const unsigned kept = keep_rings(count, find(count, is_cut)), ring_count = min(kept, MAX_RINGS);
  float* found = reinterpret_cast<float*>(batch.found + FOUND_SIZE * blockIdx.x);
  if (ring_count >= FITTED_RINGS) {
    sum_rings(count, ring_count, FITTED_RINGS, [&](unsigned ring, const RingSums& sums) {
      float* spread = found + FOUND_SPREADS + SPREAD_SIZE * ring;
      spread[SPREAD_C] = sums.c, spread[SPREAD_S] = sums.s, spread[SPREAD_N] = sums.n;
      spread[SPREAD_CC] = sums.cc, spread[SPREAD_CS] = sums.cs;
    });
  }
  static_assert(RING_SIZE * MAX_RINGS <= WARP && sizeof(Ring) == 4 * RING_SIZE);
  if (threadIdx.x < RING_SIZE * ring_count) found[FOUND_RINGS + threadIdx.x] = reinterpret_cast<float*>(rings)[threadIdx.x];
  if (threadIdx.x > 0) return;
  const unsigned excess = total - min(total, MAX_HITS);
  batch.found[FOUND_SIZE * blockIdx.x + FOUND_COUNTS] =
      (excess > 0) << FLAG_TOO_MANY_HITS | (kept > MAX_RINGS) << FLAG_TOO_MANY_RINGS | is_cut << FLAG_TOO_MUCH_WORK |
      ring_count << DECISION_SHIFT_RINGS | (count + excess) << DECISION_SHIFT_HITS;
}

}  // namespace rich
