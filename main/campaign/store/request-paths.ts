import { existsSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { AnalysisRequest } from '../../../common/review/analysis.js';
import { withCalibrationPath } from '../../formats/calibration/calibration-choice.js';
import type { CampaignFolder } from './campaign-folder.js';

function withPaths(request: AnalysisRequest, change: (path: string) => string): AnalysisRequest {
  const calibrations = request.source.calibrations?.map((text) => withCalibrationPath(text, change));
  const source = { ...request.source, ...(calibrations && { calibrations }) };
  if (source.kind === 'simulation') return { ...request, source };
  if (source.kind === 'run') return { ...request, source: { ...source, rawPath: change(source.rawPath) } };
  const { geometryPath, hitPaths, decoderPaths, reading } = source;
  const masks = reading?.maskDir && { reading: { ...reading, maskDir: change(reading.maskDir) } };
  const paths = { ...(geometryPath && { geometryPath: change(geometryPath) }), hitPaths: hitPaths.map(change) };
  return {
    ...request,
    source: { ...source, ...paths, ...masks, ...(decoderPaths && { decoderPaths: decoderPaths.map(change) }) },
  };
}

/** The campaign's own files are stored by their place within it, so that its folder can be moved. */
export function withPortablePaths(request: AnalysisRequest, { root }: CampaignFolder): AnalysisRequest {
  return withPaths(request, (path) => {
    const inner = relative(root, path);
    const parts = inner.split(sep);
    return parts[0] === '..' || isAbsolute(inner) ? resolve(path) : parts.join('/');
  });
}

/** The inverse of `withPortablePaths`. */
export function withLocatedPaths(request: AnalysisRequest, { root, imports }: CampaignFolder): AnalysisRequest {
  return withPaths(request, (stored) => {
    const path = resolve(root, stored);
    // Version 0.1 stored an upload by its whole path, which is wrong once the campaign has moved.
    const upload = /[/\\]imports[/\\]([^/\\]+)[/\\]([^/\\]+)$/.exec(stored);
    const own = upload && join(imports, upload[1], upload[2]);
    return own && !existsSync(path) && existsSync(own) ? own : path;
  });
}
