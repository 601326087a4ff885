import type { ReactNode } from 'react';
import type { RunFigure } from '../../common/runs/figures.js';
import { formatCount, formatNumber, formatQuantity } from '../format.js';
import './overview.css';

const BASIS_TEXT = { sample: 'sampled', estimate: 'estimated' };

function valueOf({ value, unit }: RunFigure): string {
  if (value === null) return 'no data';
  if (unit === '%') return `${formatNumber(value, 4)} %`;
  return unit === '' && Number.isInteger(value) ? formatCount(value) : formatQuantity(value, unit);
}

/** A pipeline's key numbers. Clearing the plots does not touch them. */
export function FigureTiles({
  figures,
  isOfWholeRun,
}: {
  figures: readonly RunFigure[];
  isOfWholeRun: boolean;
}): ReactNode {
  return (
    <dl className="figure-tiles">
      {figures.map((figure) => (
        <div key={figure.id} className="panel">
          <dt title={figure.title}>{figure.title}</dt>
          <dd>{valueOf(figure)}</dd>
          <dd className="remark">
            {figure.basis && (
              <span className="toned" data-tone="warning">
                {BASIS_TEXT[figure.basis]}
                {(figure.interval || isOfWholeRun) && ' · '}
              </span>
            )}
            {[figure.interval?.map((end) => formatNumber(end, 4)).join(' to '), isOfWholeRun && 'whole run']
              .filter(Boolean)
              .join(' · ')}
          </dd>
        </div>
      ))}
    </dl>
  );
}
