// Pantaleo's finder, a lane to each of the eight edge triplets. See cpu/almagest.ts.

const EDGES = 8u;
const NO_HIT = MAX_HITS;

fn is_apart(hit: u32, other: u32) -> bool {
  return other == NO_HIT || distance(hits[hit], hits[other]) > SET_TRIPLET_SPACING_MM + TIE_MM;
}

fn outermost(count: u32, direction: vec2f, a: u32, b: u32) -> u32 {
  var found = NO_HIT;
  var farthest = -NO_VALUE;
  for (var hit = 0u; hit < count; hit++) {
    let along = dot(direction, hits[hit]);
    if (along > farthest && is_apart(hit, a) && is_apart(hit, b)) {
      found = hit;
      farthest = along;
    }
  }
  return found;
}

fn edge_ring(count: u32, edge: u32) -> vec4f {
  let direction = EDGE_DIRECTIONS[edge];
  let a = outermost(count, direction, NO_HIT, NO_HIT);
  let b = outermost(count, direction, a, NO_HIT);
  let c = outermost(count, direction, a, b);
  if (c == NO_HIT) {
    return vec4f(0.0);
  }
  let sides = vec3f(distance(hits[a], hits[b]), distance(hits[b], hits[c]), distance(hits[c], hits[a]));
  var chosen = vec4u(0u);
  for (var hit = 0u; hit < count; hit++) {
    let p = sides * vec3f(distance(hits[hit], hits[c]), distance(hits[hit], hits[a]), distance(hits[hit], hits[b]));
    let residuals = p.yzx + p.zxy - p;
    let heron = (p.x + p.y + p.z) * residuals.x * residuals.y * residuals.z;
    let offset = sqrt(max(0.0, heron)) / (2.0 * sides.x * sides.y * sides.z);
    chosen |= hit_bit(hit, offset <= SET_TOLERANCE_MM || hit == a || hit == b || hit == c);
  }
  let circle = fit_circle(count, chosen);
  return select(vec4f(0.0), vec4f(circle, f32(hits_in(chosen))), is_in_range(circle));
}

fn find(count: u32, lane: u32) -> u32 {
  var own = vec4f(0.0);
  if (lane < EDGES) {
    own = edge_ring(count, lane);
    rings[lane] = own;
  }
  workgroupBarrier();
  var is_duplicate = false;
  for (var edge = 0u; edge < EDGES; edge++) {
    let other = rings[edge];
    let is_alike = distance(own.xy, other.xy) < SET_MERGE_CENTRE_MM && abs(own.z - other.z) < SET_MERGE_RADIUS_MM;
    is_duplicate |= is_alike && (other.w > own.w || (other.w == own.w && edge < lane));
  }
  workgroupBarrier();
  if (lane < EDGES && is_duplicate) {
    rings[lane].w = 0.0;
  }
  return EDGES;
}
