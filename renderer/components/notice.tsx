import type { ReactNode } from 'react';
import type { Tone } from './vocabulary.js';

export function Notice({ tone, title, children }: { tone: Tone; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="notice" data-tone={tone} role={tone === 'error' ? 'alert' : undefined}>
      <b>{title}</b> {children}
    </div>
  );
}
