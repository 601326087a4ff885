import type { ReactNode } from 'react';
import { isWeighty } from '../../common/review/notes.js';
import { counted } from '../format.js';
import './input-notes.css';

/** Stands above the results, so it is kept low, and leads with the notes that may change their meaning. */
export function InputNotes({ notes }: { notes: string[] }): ReactNode {
  if (notes.length === 0) return null;
  const weighty = notes.filter(isWeighty);
  return (
    <details className="notice input-notes" data-tone={weighty.length > 0 ? 'warning' : 'neutral'} open>
      <summary>
        <b>{counted(notes.length, 'note')} on how the input was read</b>
      </summary>
      <ul className="notes" aria-label="Notes on the input" tabIndex={0}>
        {[...weighty, ...notes.filter((note) => !isWeighty(note))].map((note, index) => (
          <li key={index}>{index < weighty.length ? <b>{note}</b> : note}</li>
        ))}
      </ul>
    </details>
  );
}
