import { Button, Group, Modal } from '@mantine/core';
import type { ReactNode } from 'react';

interface DialogProps {
  title: string;
  /** The words on the button that says yes. */
  confirm: string;
  isReady?: boolean;
  isPending?: boolean;
  size?: string;
  onConfirm: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** A form over the view. It stays below the permanent bar, so that Stop can still be reached. */
export function Dialog(props: DialogProps): ReactNode {
  const { title, confirm, isReady = true, isPending, size, onConfirm, onClose, children } = props;
  return (
    <Modal opened size={size} yOffset="7.5rem" withCloseButton={false} title={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          onConfirm();
        }}
      >
        {children}
        <Group justify="end">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" disabled={!isReady} loading={isPending}>
            {confirm}
          </Button>
        </Group>
      </form>
    </Modal>
  );
}
