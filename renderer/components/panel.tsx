import type { ReactNode } from 'react';

/** A titled box. `remark` says how to read what is in it. */
export function Panel({ title, remark, children }: { title: string; remark?: string; children: ReactNode }): ReactNode {
  return (
    <section className="panel" aria-label={title}>
      <h2>{title}</h2>
      {remark !== undefined && <p className="remark">{remark}</p>}
      {children}
    </section>
  );
}
