import { Button, Menu, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { ChevronDown } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { type Draft, MAX_UPLOAD_BYTES } from '../../common/setup/editing.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { saveAs } from '../plots/save-file.js';
import { BrowseButton } from '../components/browse-button.js';
import { Dialog } from './dialog.js';
import { drafting, keepNow, type OwnDraft, switchTo } from './draft.js';

async function uploadOf(file: File): Promise<{ name: string; base64: string }> {
  if (file.size > MAX_UPLOAD_BYTES) {
    const remedy = "Put it on the engine's computer, and open the setup by its path";
    throw new Error(`${file.name} is larger than ${MAX_UPLOAD_BYTES / 1000} kB. ${remedy}.`);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { name: file.name, base64: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')) };
}

/** A setup and the files that it names. Files without a setup are for the present draft. */
async function imported(files: File[]): Promise<OwnDraft> {
  const uploads = await Promise.all(files.map(uploadOf));
  // Chips are TOML files too.
  const setup = uploads.find(({ base64 }) => atob(base64).replaceAll('\0', '').includes('pipeline'));
  const source = setup ?? (drafting.state.draft ? undefined : uploads[0]);
  await keepNow();
  const draft = source ? await api.drafts.open.mutate({ source }) : drafting.state.draft!;
  for (const file of uploads) if (file !== source) await api.drafts.attach.mutate({ id: draft.id, file });
  return draft;
}

async function opened(source: string): Promise<OwnDraft> {
  await keepNow();
  return api.drafts.open.mutate({ source });
}

function PathDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [path, setPath] = useState('');
  const onSuccess = (draft: OwnDraft): void => {
    switchTo(draft);
    onClose();
  };
  const open = useAction('Open', opened, { onSuccess, showsProblem: true });
  return (
    <Dialog
      title="Import by path"
      confirm="Open"
      size="lg"
      isReady={path.trim() !== ''}
      onConfirm={() => open.run(path)}
      onClose={onClose}
    >
      <TextInput
        label="Path on the engine’s computer"
        description="Masks, trims and chips are read from beside it."
        data-autofocus
        value={path}
        error={open.problem}
        onChange={(event) => setPath(event.target.value)}
      />
      <BrowseButton title="Choose a setup" multiple={false} onChosen={([chosen]) => setPath(chosen)} />
    </Dialog>
  );
}

/** Starts a new draft. The present one is kept, to be resumed. */
export function StartMenu(): ReactNode {
  const { data: presets = [] } = useQuery({ queryKey: ['presets'], queryFn: () => api.setups.presets.query() });
  const [isAskingPath, setAskingPath] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  const open = useAction('Open', opened, { onSuccess: switchTo });
  const upload = useAction('Import', imported, { onSuccess: switchTo });
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <Button size="xs" variant="default" rightSection={<ChevronDown size="0.9rem" aria-hidden />}>
            Start from
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>A preset</Menu.Label>
          {presets.map((name) => (
            <Menu.Item key={name} onClick={() => open.run(name)}>
              {name}
            </Menu.Item>
          ))}
          <Menu.Label>A file</Menu.Label>
          <Menu.Item onClick={() => picker.current?.click()}>Import from this computer…</Menu.Item>
          <Menu.Item onClick={() => setAskingPath(true)}>Import by path…</Menu.Item>
        </Menu.Dropdown>
      </Menu>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          if (target.files?.length) upload.run([...target.files]);
          target.value = '';
        }}
      />
      {isAskingPath && <PathDialog onClose={() => setAskingPath(false)} />}
    </>
  );
}

export function ExportButton({ draft }: { draft: Draft }): ReactNode {
  const action = useAction('Export', () => api.drafts.export.query(draft), {
    onSuccess: (files) =>
      files.forEach(({ name, text }) => saveAs(new Blob([text], { type: 'application/octet-stream' }), name)),
  });
  return (
    <Button size="xs" variant="default" title="The text as it stands, with its files" onClick={() => action.run()}>
      Export
    </Button>
  );
}
