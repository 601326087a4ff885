import { Button, PasswordInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { messageOf } from '../../common/text/errors.js';
import { ignoreRepeats } from '../engine/double-click.js';
import { rejoinWith } from '../engine/rejoin.js';

export function RejoinForm(): ReactNode {
  const [text, setText] = useState('');
  const [problem, setProblem] = useState<string>();
  const connect = (): void => {
    ignoreRepeats();
    try {
      rejoinWith(text);
      setProblem(undefined);
    } catch (error) {
      setProblem(messageOf(error));
    }
  };
  return (
    <form
      className="rejoin-form"
      onSubmit={(event) => {
        event.preventDefault();
        connect();
      }}
    >
      <PasswordInput
        flex={1}
        aria-label="URL or token"
        placeholder="URL or token"
        autoComplete="off"
        required
        value={text}
        error={problem}
        onChange={(event) => setText(event.target.value)}
      />
      <Button type="submit">Connect</Button>
    </form>
  );
}
