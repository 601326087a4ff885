import type { ReactNode } from 'react';
import { skipToken, useQuery } from '@tanstack/react-query';
import { MAX_DESCRIBED_FILES } from '../../common/review/analysis.js';
import type { FileReport } from '../../common/review/reading.js';
import { formatCount } from '../../common/text/format.js';
import { api, type ApiInputs } from '../engine/api.js';
import { counted } from '../format.js';

function Report({ file, format, notes, problem, events, hits, planes }: FileReport): ReactNode {
  const counts = [
    events !== null && counted(events, 'event', formatCount),
    hits !== null && counted(hits, 'hit', formatCount),
  ].filter(Boolean);
  const folder = file.slice(0, file.search(/[^/\\]+[/\\]*$/));
  const shortened = (text: string): string => (folder.length > 1 ? text.replaceAll(folder, '') : text);
  return (
    <li>
      <b title={file}>{shortened(file)}</b>: {[format ?? 'not readable', ...counts].join(', ')}
      {planes.length > 0 && (
        <div>
          Planes:{' '}
          {planes
            .map(({ name, hits: own }) => (own === null ? name : `${name} (${counted(own, 'hit', formatCount)})`))
            .join(', ')}
        </div>
      )}
      {problem !== null && <div className="file-problem">Problem: {shortened(problem)}</div>}
      {notes.map((note) => (
        <div key={note} className="remark">
          {shortened(note)}
        </div>
      ))}
    </li>
  );
}

/** What `beamdesk inspect` says of the files. */
export function FileReports({ paths, ...options }: ApiInputs['analysis']['describe']): ReactNode {
  const asked = { ...options, paths: paths.slice(0, MAX_DESCRIBED_FILES) };
  const { data, error } = useQuery({
    queryKey: ['file reports', asked],
    queryFn: paths.length === 0 ? skipToken : () => api.analysis.describe.query(asked),
    gcTime: 0,
  });
  if (!data)
    return (
      <p className="remark">
        {error ? `The files cannot be counted: ${error.message}` : 'Counting what the files hold…'}
      </p>
    );
  return (
    <ul className="file-reports" aria-label="What the files hold" tabIndex={0}>
      {data.map((report, index) => (
        <Report key={index} {...report} />
      ))}
      {paths.length > data.length && (
        <li className="remark">{counted(paths.length - data.length, 'further file')} not counted.</li>
      )}
    </ul>
  );
}
