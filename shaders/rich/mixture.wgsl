// Hits as a mixture of noise and rings. A hit belongs to each ring in proportion to that ring's density there.

// Up to `MAX_PARTS` lanes share the hits of one ring.
const MAX_PART_BITS = select(3u, 4u, WORKGROUP_SIZE >= 128u);
const MAX_PARTS = 1u << MAX_PART_BITS;
const SUMMING_LANES = min(WORKGROUP_SIZE, MAX_PARTS * MAX_CANDIDATES);
// Each of them takes this many hits at a time.
const PART_HITS = 2u;

// Centre, radius and hits.
var<workgroup> rings: array<vec4f, MAX_CANDIDATES>;
// The eight words of each ring's `RingSums`.
var<workgroup> ring_sums: array<f32, 8u * MAX_CANDIDATES>;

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
  const_assert MAX_CANDIDATES <= 4u * WORKGROUP_SIZE / MAX_PARTS && PART_HITS * MAX_PARTS <= 32u;
  let rings_at_once = WORKGROUP_SIZE / MAX_PARTS;
  return MAX_PART_BITS - u32(summed_rings > rings_at_once) - u32(summed_rings > 2u * rings_at_once);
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
    let at = 2u * (part * summed_rings + (lane >> bits));
    work[at] = sums.spread;
    work[at + 1u] = sums.pull;
  }
  workgroupBarrier();
  // A lane adds up the parts of each word.
  for (var word = lane; word < 8u * summed_rings; word += WORKGROUP_SIZE) {
    var total = 0.0;
    for (var other = 0u; other < MAX_PARTS; other++) {
      // These are the only smaller numbers of parts, which lets the reads between them overlap.
      if ((other == MAX_PARTS / 4u || other == MAX_PARTS / 2u) && other == (1u << bits)) {
        break;
      }
      total += work[2u * other * summed_rings + word / 4u][word % 4u];
    }
    ring_sums[word] = total;
  }
  workgroupBarrier();
}

fn sums_of(ring: u32) -> RingSums {
  let at = 8u * ring;
  return RingSums(
    vec4f(ring_sums[at], ring_sums[at + 1u], ring_sums[at + 2u], ring_sums[at + 3u]),
    vec4f(ring_sums[at + 4u], ring_sums[at + 5u], ring_sums[at + 6u], ring_sums[at + 7u]),
  );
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
    rings[lane] = vec4f(stepped(rings[lane].xyz, sums_of(lane)), 0.0);
  }
  workgroupBarrier();
}
