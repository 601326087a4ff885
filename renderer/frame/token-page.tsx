import type { ReactNode } from 'react';
import { token } from '../engine/token.js';
import { RejoinForm } from './rejoin-form.js';

export function TokenPage(): ReactNode {
  return (
    <main className="token-page">
      <div className="panel stack">
        <h1>{token === '' ? 'This console needs the engine’s token' : 'The engine refused this token'}</h1>
        <p className="remark">
          {token !== '' && 'It is mistyped, or the engine has been restarted with a new one. '}
          Open the whole URL that <code>beamdesk serve</code> printed, with the part after <code>#token=</code>, or
          paste it here.
        </p>
        <RejoinForm />
      </div>
    </main>
  );
}
