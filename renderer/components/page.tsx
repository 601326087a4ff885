import type { ReactNode } from 'react';

interface PageProps {
  title: string;
  subtitle?: string;
  /** Beside the title; see `useTabs`. */
  tabs?: ReactNode;
  tools?: ReactNode;
  children: ReactNode;
}

export function Page({ title, subtitle, tabs, tools, children }: PageProps): ReactNode {
  return (
    <div className="page">
      <div className="page-heading">
        <h1>{title}</h1>
        {tabs}
        <p>{subtitle}</p>
        {tools}
      </div>
      {children}
    </div>
  );
}
