import type { ReactNode } from 'react';

interface PageProps {
  title: string;
  subtitle?: string;
  tools?: ReactNode;
  children: ReactNode;
}

export function Page({ title, subtitle, tools, children }: PageProps): ReactNode {
  return (
    <div className="page">
      <div className="page-heading">
        <h1>{title}</h1>
        <p>{subtitle}</p>
        {tools}
      </div>
      {children}
    </div>
  );
}
