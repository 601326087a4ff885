import type { ReactNode } from 'react';
import { type Plane, referenceIndex } from '../../common/geometry/geometry.js';
import { Panel } from '../components/panel.js';
import type { Tone } from '../components/vocabulary.js';
import type { Shown } from '../engine/shown.js';
import { correlationSignificance, orientationHint, PAIRINGS } from './orientation.js';
import { geometryShown, isTrackless } from './shown.js';
import { useSmallHistograms } from './use-small-histograms.js';

const SIZE = { xBins: 32, yBins: 32 };

const idsOf = ({ name }: Plane): string[] => PAIRINGS.map((pairing) => `correlation-${pairing}/${name}`);

export function OrientationPanel({ shown }: { shown: Shown }): ReactNode {
  const geometry = geometryShown(shown);
  const reference = geometry?.planes[referenceIndex(geometry)];
  const planes = geometry?.planes.filter((plane) => plane !== reference) ?? [];
  const maps = useSmallHistograms(shown, planes.flatMap(idsOf), SIZE);
  if (!reference || planes.length === 0) return null;

  const hintOf = (plane: Plane): [Tone, string] => {
    const seen = idsOf(plane)
      .map((id) => maps?.get(id))
      .map((map) => (map ? correlationSignificance(map.bins, map.x.bins) : 0));
    const hint = orientationHint(plane, reference, seen);
    if (hint.verdict === 'different')
      return ['warning', `turned or mirrored: try orientation ${hint.orientationDeg.join('°, ')}°`];
    return hint.verdict === 'unknown' ? ['neutral', 'no clear correlation yet'] : ['good', 'as the geometry says'];
  };
  return (
    <Panel
      title="Orientation"
      remark={`Against ${reference.name}. A line in xy and yx means a turned plane, a falling line a mirrored one.${isTrackless(shown) ? '' : ' Alignment corrects both.'}`}
    >
      <ul className="orientations">
        {planes.map((plane) => {
          const [tone, text] = hintOf(plane);
          return (
            <li key={plane.name}>
              {plane.name}:{' '}
              <span className="toned" data-tone={tone}>
                {text}
              </span>
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}
