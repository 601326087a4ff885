// A Kalman filter over space points, from a track's far end to the one nearest the collision. x and y share errors.

struct Fit {
  position: vec2f,
  slope: vec2f,
  z: f32,
  far_z: f32,
  points: u32,
  position_variance: f32,
  covariance: f32,
  slope_variance: f32,
}

fn scattered_slope_variance(fit: Fit) -> f32 {
  return fit.slope_variance + FIT_KINK_VARIANCE + FIT_KINK_VARIANCE_PER_SLOPE2 * norm2(fit.slope);
}

fn variance_after(fit: Fit, dz: f32) -> f32 {
  return fit.position_variance + dz * (2.0 * fit.covariance + dz * scattered_slope_variance(fit));
}

fn with_point(fit: Fit, point: vec3f) -> Fit {
  let dz = point.z - fit.z;
  let own = FIT_HIT_VARIANCE_MM2;
  if (fit.points == 0u) {
    return Fit(point.xy, vec2f(), point.z, point.z, 1u, 0.0, 0.0, 0.0);
  }
  if (fit.points == 1u) {
    return Fit(point.xy, (point.xy - fit.position) / dz, point.z, fit.far_z, 2u, own, own / dz, 2.0 * own / (dz * dz));
  }
  let slope_variance = scattered_slope_variance(fit);
  let variance = variance_after(fit, dz);
  let covariance = fit.covariance + dz * slope_variance;
  let gain = variance / (variance + own);
  let slope_gain = covariance / (variance + own);
  let miss = point.xy - fit.position - fit.slope * dz;
  return Fit(
    point.xy - (1.0 - gain) * miss, fit.slope + slope_gain * miss, point.z, fit.far_z, fit.points + 1u,
    gain * own, slope_gain * own, slope_variance - slope_gain * covariance,
  );
}
