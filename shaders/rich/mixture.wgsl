// Hits as a mixture of noise and rings. A hit belongs to each ring in proportion to that ring's density there.

// Up to this many lanes share the hits of one ring.
const MAX_PARTS = 8u;
const SUMMING_LANES = min(WORKGROUP_SIZE, MAX_PARTS * MAX_CANDIDATES);
// Each of them takes this many hits at a time.
const PART_HITS = select(2u, 4u, WORKGROUP_SIZE > 32u);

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

// Three rings at a time and without a branch, so that their square roots overlap.
fn density_at(hit: vec2f, ring_count: u32) -> f32 {
  const_assert MAX_CANDIDATES % 3u == 0u;
  var density = TUNING_NOISE_DENSITY;
  for (var turn = 0u; turn < MAX_CANDIDATES / 3u; turn++) {
    if (3u * turn >= ring_count) {
      break;
    }
    for (var index = 0u; index < 3u; index++) {
      let ring = rings[3u * turn + index];
      density += select(0.0, share_at(distance(hit, ring.xy) - ring.z), 3u * turn + index < ring_count);
    }
  }
  return density;
}

// The logarithm of the lanes to a ring.
fn part_bits(summed_rings: u32) -> u32 {
  const_assert MAX_PARTS == 8u && MAX_CANDIDATES <= 16u;
  let rings_at_once = WORKGROUP_SIZE / MAX_PARTS;
  let most = min(summed_rings, MAX_CANDIDATES);
  return 3u - u32(most > rings_at_once) - u32(most > 2u * rings_at_once);
}

fn add_share(sums: ptr<function, RingSums>, ring: vec4f, hit: vec4f) {
  let offset = hit.xy - ring.xy;
  let squared = fma(offset.x, offset.x, fma(offset.y, offset.y, 1e-6));
  let inverse = inverseSqrt(squared);
  let residual = squared * inverse - ring.z;
  let direction = offset * inverse;
  let weighted = share_at(residual) * hit.z * vec3f(direction, 1.0);
  sums.spread += vec4f(weighted, weighted.x * direction.x);
  sums.pull += vec4f(weighted * residual, weighted.x * direction.y);
}

// Afterwards `sums_of` answers for the first `summed_rings`.
fn sum_rings(count: u32, ring_count: u32, summed_rings: u32, lane: u32) {
  for (var hit = lane; hit < padded(count); hit += WORKGROUP_SIZE) {
    let position = hits[min(hit, count - 1u)];
    work[hit] = vec4f(position, select(0.0, 1.0 / density_at(position, ring_count), hit < count), 0.0);
  }
  workgroupBarrier();
  let bits = part_bits(summed_rings);
  let part = lane & ((1u << bits) - 1u);
  let has_part = (lane >> bits) < summed_rings;
  var sums = RingSums(vec4f(0.0), vec4f(0.0));
  if (has_part) {
    let ring = rings[lane >> bits];
    for (var first = 0u; first < count; first += PART_HITS << bits) {
      for (var index = 0u; index < PART_HITS; index++) {
        add_share(&sums, ring, work[first + part + (index << bits)]);
      }
    }
  }
  workgroupBarrier();
  if (has_part) {
    // Part by part, so that the lanes of `sums_of` read from different banks.
    let at = part * summed_rings + (lane >> bits);
    work[at] = sums.spread;
    work[SUMMING_LANES + at] = sums.pull;
  }
  workgroupBarrier();
}

fn sums_of(ring: u32, summed_rings: u32) -> RingSums {
  let parts = 1u << part_bits(summed_rings);
  var total = RingSums(work[ring], work[SUMMING_LANES + ring]);
  for (var part = 1u; part < MAX_PARTS; part++) {
    if (part == parts) {
      break;
    }
    total.spread += work[part * summed_rings + ring];
    total.pull += work[SUMMING_LANES + part * summed_rings + ring];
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
