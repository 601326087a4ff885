import { structuredPatch } from 'diff';
import { type ReactNode, useMemo } from 'react';

const CONTEXT_LINES = 2;
const TIME_LIMIT_MS = 500;

/** The lines in which two texts differ, comments included. */
export function TextDiff({ from, to }: { from: string; to: string }): ReactNode {
  const patch = useMemo(
    () => structuredPatch('', '', from, to, '', '', { context: CONTEXT_LINES, timeout: TIME_LIMIT_MS }),
    [from, to],
  );
  if (!patch) return <p className="remark">The texts are too unlike to be compared line by line.</p>;
  if (patch.hunks.length === 0) return <p className="remark">The texts are the same.</p>;
  return (
    <div className="text-diff" role="group" aria-label="Changed lines">
      {patch.hunks.map(({ newStart, lines }) => (
        <div key={newStart}>
          <p className="remark">Line {newStart}</p>
          {lines
            .filter((line) => !line.startsWith('\\'))
            .map((line, index) => (
              <div key={index} data-change={line[0]}>
                {line[0]} {line.slice(1)}
              </div>
            ))}
        </div>
      ))}
    </div>
  );
}
