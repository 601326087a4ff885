import { Modal } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Note } from '../../common/logbook/logbook.js';
import { api } from '../engine/api.js';
import { formatDateTime } from '../format.js';
import { hrefTo } from '../engine/route.js';
import './logbook.css';

function AttachedPlot({ id, title }: Note['plots'][number]): ReactNode {
  const [isEnlarged, setEnlarged] = useState(false);
  const { data: url } = useQuery({
    queryKey: ['note-plot', id],
    queryFn: async () => `data:image/png;base64,${(await api.logbook.plot.query({ id })).pngBase64}`,
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <>
      <button title={`Enlarge ${title}`} onClick={() => setEnlarged(true)}>
        {url && <img src={url} alt={title} />}
      </button>
      {isEnlarged && (
        <Modal
          opened
          size="auto"
          yOffset="7.5rem"
          title={title}
          closeButtonProps={{ 'aria-label': 'Close' }}
          onClose={() => setEnlarged(false)}
        >
          <img src={url} alt={title} style={{ maxHeight: 'calc(100vh - 21rem)' }} />
        </Modal>
      )}
    </>
  );
}

export function NoteList({ notes }: { notes: readonly Note[] }): ReactNode {
  return notes.map(({ id, atMs, author, text, run, handedTo, plots }) => (
    <article key={id} className="panel note" data-hand-over={handedTo !== null}>
      <div>
        <b>{author}</b>
        <span className="remark">{formatDateTime(atMs)}</span>
        {run !== null && <a href={hrefTo({ view: 'overview', source: `run/${run}` })}>Run {run}</a>}
      </div>
      <div className="stack">
        {handedTo !== null && <b>Handed the shift over to {handedTo}</b>}
        {text !== '' && <p>{text}</p>}
        {plots.length > 0 && (
          <div className="note-plots">
            {plots.map((plot) => (
              <AttachedPlot key={plot.id} {...plot} />
            ))}
          </div>
        )}
      </div>
    </article>
  ));
}
