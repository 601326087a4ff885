import { Button, PasswordInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { rejoinWith, token } from '../engine/token.js';

export function TokenPage(): ReactNode {
  const [text, setText] = useState('');
  return (
    <main className="token-page">
      <form
        className="panel stack"
        onSubmit={(event) => {
          event.preventDefault();
          rejoinWith(text);
        }}
      >
        <h1>{token === '' ? 'This console needs the engine’s token' : 'The engine refused this token'}</h1>
        <p className="remark">
          {token !== '' && 'It is mistyped, or the engine has been restarted with a new one. '}
          Open the whole URL that <code>beamdesk serve</code> printed, with the part after <code>#token=</code>, or
          paste it here.
        </p>
        <PasswordInput label="URL or token" required value={text} onChange={(event) => setText(event.target.value)} />
        <Button type="submit">Connect</Button>
      </form>
    </main>
  );
}
