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

fn fill(histogram: u32, x: f32) {
  let row = histogram * AXES_SIZE;
  let bin = (x - axes[row + AXES_X_MIN]) * axes[row + AXES_X_SCALE];
  if (bin >= 0.0 && bin < axes[row + AXES_X_BINS]) {
    add_to_bin(histogram, u32(bin), 1u);
  }
}

fn fill_map(histogram: u32, x: f32, y: f32) {
  let row = histogram * AXES_SIZE;
  let bins = vec2f(axes[row + AXES_X_BINS], axes[row + AXES_Y_BINS]);
  let bin = vec2f(
    (x - axes[row + AXES_X_MIN]) * axes[row + AXES_X_SCALE],
    (y - axes[row + AXES_Y_MIN]) * axes[row + AXES_Y_SCALE],
  );
  if (all(bin >= vec2f(0.0)) && all(bin < bins)) {
    add_to_bin(histogram, u32(bin.y) * u32(bins.x) + u32(bin.x), 1u);
  }
}
