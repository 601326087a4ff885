// Hits as a mixture of noise and rings. A hit belongs to each ring in proportion to that ring's density there.

// Up to this many lanes share the hits of one ring.
const MAX_PARTS = 8u;

// Centre, radius and hits.
var<workgroup> rings: array<vec4f, MAX_CANDIDATES>;

// Over a ring's shares of the hits, whose directions from its centre are (c, s).
struct RingSums {
  // c, s, 1 and cc.
  spread: vec4f,
  // The residual times c, s and 1; and cs.
  pull: vec4f,
}

// The eighth power of this parabola is nearly a Gaussian, and ends at 4σ.
fn share_at(residual: f32) -> f32 {
  var share = saturate(1.0 - residual * residual * (1.0 / (16.0 * SET_HIT_SIGMA_MM * SET_HIT_SIGMA_MM)));
  share *= share;
  share *= share;
  return share * share;
}

fn density_at(hit: vec2f, ring_count: u32) -> f32 {
  var density = TUNING_NOISE_DENSITY;
  for (var index = 0u; index < MAX_CANDIDATES; index++) {
    if (index >= ring_count) {
      break;
    }
    let ring = rings[index];
    density += share_at(distance(hit, ring.xy) - ring.z);
  }
  return density;
}

// The logarithm of the lanes to a ring, such that the 32 of the smallest workgroup suffice.
fn part_bits(summed_rings: u32) -> u32 {
  const_assert MAX_PARTS == 8u && MAX_CANDIDATES <= 16u;
  return 3u - u32(summed_rings > 4u) - u32(summed_rings > 8u);
}

// Afterwards `sums_of` answers for the first `summed_rings`.
fn sum_rings(count: u32, ring_count: u32, summed_rings: u32, lane: u32) {
  for (var hit = lane; hit < count; hit += WORKGROUP_SIZE) {
    work[hit] = vec4f(hits[hit], 1.0 / density_at(hits[hit], ring_count), 0.0);
  }
  workgroupBarrier();
  let bits = part_bits(summed_rings);
  let has_part = (lane >> bits) < summed_rings;
  let ring = rings[min(lane >> bits, MAX_CANDIDATES - 1u)];
  let first = select(count, lane & ((1u << bits) - 1u), has_part);
  var sums = RingSums(vec4f(0.0), vec4f(0.0));
  for (var turn = 0u; turn < MAX_HITS; turn++) {
    let index = first + (turn << bits);
    if (index >= count) {
      break;
    }
    let hit = work[index];
    let offset = hit.xy - ring.xy;
    let squared = dot(offset, offset) + 1e-6;
    let inverse = inverseSqrt(squared);
    let residual = squared * inverse - ring.z;
    let direction = offset * inverse;
    let weighted = share_at(residual) * hit.z * vec3f(direction, 1.0);
    sums.spread += vec4f(weighted, weighted.x * direction.x);
    sums.pull += vec4f(weighted * residual, weighted.x * direction.y);
  }
  workgroupBarrier();
  if (has_part) {
    work[lane] = sums.spread;
    work[MAX_HITS / 2u + lane] = sums.pull;
  }
  workgroupBarrier();
}

fn sums_of(ring: u32, summed_rings: u32) -> RingSums {
  let bits = part_bits(summed_rings);
  let first = (ring << bits) % 32u;
  var total = RingSums(work[first], work[MAX_HITS / 2u + first]);
  for (var part = 1u; part < MAX_PARTS; part++) {
    if ((part >> bits) > 0u) {
      break;
    }
    total.spread += work[first + part];
    total.pull += work[MAX_HITS / 2u + first + part];
  }
  return total;
}

// One Gauss-Newton step; cpu/mixture.ts explains the prior.
fn stepped(circle: vec3f, sums: RingSums) -> vec3f {
  let cc = sums.spread.w + 0.02;
  let ss = sums.spread.z - sums.spread.w + 0.02;
  let cs = sums.pull.w;
  let inverse = mat2x2f(ss, -cs, -cs, cc) * (1.0 / (cc * ss - cs * cs));
  let follow = inverse * sums.spread.xy;
  let information = sums.spread.z + 0.02 - dot(follow, sums.spread.xy);

  let off_axis = min(length(circle.xy) * (1.0 / SET_FULL_RADIUS_MM), TUNING_ARC_MAX_DISTANCE);
  let gap = SET_FULL_RADIUS_MM * (TUNING_ARC_RADIUS + TUNING_ARC_RADIUS_SLOPE * off_axis) - circle.z;
  let spread = SET_FULL_RADIUS_MM * (TUNING_ARC_SPREAD + TUNING_ARC_SPREAD_SLOPE * off_axis);
  let shortness = max(0.0, 1.0 - information * (1.0 / TUNING_ARC_INFORMATION));
  let prior = SET_ARC_PRIOR * SET_HIT_SIGMA_MM * SET_HIT_SIGMA_MM * shortness / (spread * spread + 0.25 * gap * gap);

  let growth = (sums.pull.z - dot(follow, sums.pull.xy) + prior * gap) / (information + prior);
  return circle + vec3f(inverse * sums.pull.xy - follow * growth, growth);
}

fn refit(count: u32, ring_count: u32, lane: u32) {
  sum_rings(count, ring_count, ring_count, lane);
  if (lane < ring_count) {
    rings[lane] = vec4f(stepped(rings[lane].xyz, sums_of(lane, ring_count)), 0.0);
  }
  workgroupBarrier();
}
