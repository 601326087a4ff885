/**
 * What the strips of the R/φ VELO mean. Module m is half `m % 2` of station `m >> 1`; in a packet its R sensor is group
 * 2m and its φ sensor 2m + 1. Half 0 lies at x > 0, and half 1 is the same turned by 180°.
 */
export const STATIONS = 21;
export const ZONES = 4;
export const ZONE_STRIPS = 512;
export const INNER_STRIPS = 683;
export const SENSOR_STRIPS = 2048;

const DEGREE = Math.PI / 180;
export const STRIPS = {
  innerRadiusMm: 8.17,
  outerRadiusMm: 42,
  firstRadiusMm: 8.19,
  firstPitchMm: 0.04,
  pitchGrowth: 0.0018247,
  /** Between the φ sensor's two regions. */
  boundaryMm: 17.25,
  innerPitchRad: (180.6 * DEGREE) / INNER_STRIPS,
  outerPitchRad: (180.5 * DEGREE) / (SENSOR_STRIPS - INNER_STRIPS),
  /** How far a φ strip's line passes from the axis, which is what makes it a stereo strip. */
  innerOffsetMm: 2.79,
  outerOffsetMm: -3.1,
};

const STATION_Z_MM = [...Array.from({ length: 16 }, (_, station) => -175 + 30 * station), 435, 585, 635, 685, 735];

/** Successive stations are mirror images, and swap their two sensors. */
function mirrorOf(module: number): number {
  return module & 2 ? -1 : 1;
}

export const SENSOR_Z_MM = Float64Array.from({ length: 4 * STATIONS }, (_, sensor) => {
  const module = sensor >> 1;
  return STATION_Z_MM[module >> 1] + 15 * (module & 1) + (sensor & 1 ? 1 : -1) * mirrorOf(module);
});

/** Of a position within a zone, in strips. */
export function radiusOf(strip: number): number {
  return STRIPS.firstRadiusMm + (STRIPS.firstPitchMm * (Math.exp(STRIPS.pitchGrowth * strip) - 1)) / STRIPS.pitchGrowth;
}

export function pitchAt(radiusMm: number): number {
  return STRIPS.firstPitchMm + STRIPS.pitchGrowth * (radiusMm - STRIPS.firstRadiusMm);
}

export function radialStripAt(radiusMm: number): number {
  return Math.log(pitchAt(radiusMm) / STRIPS.firstPitchMm) / STRIPS.pitchGrowth;
}

/** A φ sensor's strips at one radius: those from `first` to `end`, at azimuth `zeroRad + pitchRad * strip` in its half. */
export class StripFan {
  first = 0;
  end = 0;
  zeroRad = 0;
  pitchRad = 0;

  aim(module: number, radiusMm: number): this {
    const isInner = radiusMm < STRIPS.boundaryMm;
    const offsetMm = isInner ? STRIPS.innerOffsetMm : STRIPS.outerOffsetMm;
    this.first = isInner ? 0 : INNER_STRIPS;
    this.end = isInner ? INNER_STRIPS : SENSOR_STRIPS;
    this.pitchRad = mirrorOf(module) * (isInner ? STRIPS.innerPitchRad : STRIPS.outerPitchRad);
    const leanRad = smallArcsine(offsetMm / STRIPS.boundaryMm) - smallArcsine(offsetMm / radiusMm);
    this.zeroRad = mirrorOf(module) * leanRad - (this.pitchRad * (this.first + this.end - 1)) / 2;
    return this;
  }

  stripAt(azimuthRad: number): number {
    return (azimuthRad - this.zeroRad) / this.pitchRad;
  }

  covers(strip: number): boolean {
    return strip >= this.first - 0.5 && strip < this.end - 0.5;
  }
}

/** Good to 2 µrad up to 0.35. WGSL's own may be far coarser than a strip. */
function smallArcsine(sine: number): number {
  const square = sine * sine;
  return sine * (1 + square * (1 / 6 + square * (3 / 40 + (square * 15) / 336)));
}
