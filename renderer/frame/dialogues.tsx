import { Button, CloseButton, Group, Modal } from '@mantine/core';
import type { ReactNode } from 'react';
import { Notice } from '../components/notice.js';
import { dialogue, dismiss } from '../engine/dialogue.js';
import { useStore } from '../engine/store.js';

/** Draws what `ask` and `tell` were given. */
export function Dialogues(): ReactNode {
  const { question, messages } = useStore(dialogue, (state) => state);
  return (
    <>
      {question && (
        <Modal
          opened
          centered
          zIndex={400}
          withCloseButton={false}
          title={question.title}
          onClose={() => question.answer(false)}
        >
          {question.text.split('\n\n').map((paragraph) => (
            <p key={paragraph}>{paragraph}</p>
          ))}
          <Group justify="end" mt="md">
            <Button variant="default" onClick={() => question.answer(false)}>
              Cancel
            </Button>
            <Button onClick={() => question.answer(true)}>{question.confirm}</Button>
          </Group>
        </Modal>
      )}
      <div className="messages" aria-live="polite">
        {messages.map((message) => (
          <div key={message.title}>
            <Notice tone={message.tone} title={message.title}>
              {message.text}
            </Notice>
            <CloseButton aria-label="Dismiss" onClick={() => dismiss((other) => other === message)} />
          </div>
        ))}
      </div>
    </>
  );
}
