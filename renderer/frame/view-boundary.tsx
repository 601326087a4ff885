import { Component, type ReactNode } from 'react';
import { messageOf } from '../../common/text/errors.js';
import { EmptyState } from '../components/empty-state.js';

/** Keeps a fault in one view from taking the top bar and its Stop button with it. */
export class ViewBoundary extends Component<{ children: ReactNode }, { message: string | null }> {
  override state = { message: null };

  static getDerivedStateFromError(error: unknown): { message: string } {
    return { message: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.message === null) return this.props.children;
    return (
      <EmptyState title="This view has failed">
        <p>{this.state.message}</p>
        <p>The engine is not affected. Choose another view, or reload the page.</p>
      </EmptyState>
    );
  }
}
