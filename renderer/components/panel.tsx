import type { ReactNode } from 'react';

interface PanelProps {
  title: string;
  /** Says how to read what is in it. */
  remark?: string;
  /** At the top right. */
  tools?: ReactNode;
  children: ReactNode;
}

/** A titled box. */
export function Panel({ title, remark, tools, children }: PanelProps): ReactNode {
  return (
    <section className="panel" aria-label={title}>
      <div className="panel-heading">
        <div>
          <h2>{title}</h2>
          {remark !== undefined && <p className="remark">{remark}</p>}
        </div>
        {tools}
      </div>
      {children}
    </section>
  );
}
