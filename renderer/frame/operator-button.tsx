import { Button, Modal, TextInput } from '@mantine/core';
import { UserRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../engine/action.js';
import { useOperatorName } from '../engine/operator.js';
import { signAs } from '../engine/signature.js';

/** Shows under whose name this window acts, and changes it. */
export function OperatorButton(): ReactNode {
  const name = useOperatorName();
  const [typed, setTyped] = useState<string | null>(null);
  const sign = useAction('Change name', signAs, { onSuccess: () => setTyped(null), showsProblem: true });
  return (
    <>
      <button title="Change your name" onClick={() => setTyped(name)}>
        <UserRound />
        <span>{name}</span>
      </button>
      {typed !== null && (
        <Modal
          opened
          centered
          title="Who is at this window?"
          closeButtonProps={{ 'aria-label': 'Close' }}
          onClose={() => setTyped(null)}
        >
          <form
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              sign.run(typed);
            }}
          >
            <TextInput
              data-autofocus
              label="Your name"
              description="It signs commands, notes and acknowledgements in every tab of this browser"
              required
              maxLength={100}
              value={typed}
              error={sign.problem}
              onChange={(event) => setTyped(event.target.value)}
            />
            <Button type="submit" disabled={typed.trim() === ''}>
              Use this name
            </Button>
          </form>
        </Modal>
      )}
    </>
  );
}
