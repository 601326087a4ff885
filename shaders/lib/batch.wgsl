// The buffers that every pipeline sees, and histogram filling.

@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read> conditions: array<u32>;
// Holds whatever the last batch left.
@group(0) @binding(2) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(3) var<storage, read_write> results: array<u32>;
@group(0) @binding(4) var<storage, read_write> sums: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read> axes: array<f32>;

fn add_to_bin(histogram: u32, bin: u32, entries: u32) {
  atomicAdd(&sums[u32(axes[histogram * AXES_SIZE + AXES_OFFSET]) + bin], entries);
}

// For amounts that may overflow a bin between two drains. The next histogram counts the overflows.
fn add_to_sum(histogram: u32, bin: u32, amount: u32) {
  let before = atomicAdd(&sums[u32(axes[histogram * AXES_SIZE + AXES_OFFSET]) + bin], amount);
  if (before + amount < before) {
    add_to_bin(histogram + 1u, bin, 1u);
  }
}

fn fill(histogram: u32, x: f32) {
  let row = histogram * AXES_SIZE;
  let bin = (x - axes[row + AXES_X_MIN]) * axes[row + AXES_X_SCALE];
  if (bin >= 0.0 && bin < axes[row + AXES_X_BINS]) {
    add_to_bin(histogram, u32(bin), 1u);
  }
}

fn map_bins(histogram: u32) -> vec2f {
  return vec2f(axes[histogram * AXES_SIZE + AXES_X_BINS], axes[histogram * AXES_SIZE + AXES_Y_BINS]);
}

// In units of bins.
fn map_place(histogram: u32, point: vec2f) -> vec2f {
  let row = histogram * AXES_SIZE;
  return (point - vec2f(axes[row + AXES_X_MIN], axes[row + AXES_Y_MIN])) * vec2f(axes[row + AXES_X_SCALE], axes[row + AXES_Y_SCALE]);
}

fn fill_map(histogram: u32, x: f32, y: f32) {
  let bins = map_bins(histogram);
  let bin = map_place(histogram, vec2f(x, y));
  if (all(bin >= vec2f(0.0)) && all(bin < bins)) {
    add_to_bin(histogram, u32(bin.y) * u32(bins.x) + u32(bin.x), 1u);
  }
}

// What lies outside the map goes to its border.
fn nearest_map_bin(histogram: u32, point: vec2f) -> u32 {
  let bins = map_bins(histogram);
  let bin = clamp(map_place(histogram, point), vec2f(0.0), bins - 1.0);
  return u32(bin.y) * u32(bins.x) + u32(bin.x);
}
