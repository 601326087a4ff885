import { Button, FileButton, Modal, TextInput } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Folder, FolderUp } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ChooseFilesOptions } from '../../common/api/shell-bridge.js';
import { Notice } from './notice.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { token } from '../engine/token.js';
import { formatCount, formatDateTime, formatQuantity } from '../format.js';
import './dialogs.css';

/** Into one new folder, so that a geometry finds the masks that come with it. Returns their paths. */
async function upload(files: File[]): Promise<string[]> {
  const folder = formatDateTime(Date.now()).replace(/\W/g, '-');
  const paths: string[] = [];
  for (const file of files.toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }))) {
    const response = await fetch(`/upload?${new URLSearchParams({ folder, name: file.name })}`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${token}` },
      body: file,
    });
    if (!response.ok) throw new Error(await response.text());
    paths.push(await response.text());
  }
  return paths;
}

interface FileDialogProps extends ChooseFilesOptions {
  /** In the order of choosing; none if the user cancels. */
  onClose: (paths: string[]) => void;
}

/** Chooses among the files of the engine's machine, and brings files there from the browser's. */
export function FileDialog({ title, multiple, onClose }: FileDialogProps): ReactNode {
  const [folder, setFolder] = useSessionStorage({
    key: 'beamdesk-folder',
    defaultValue: '',
    getInitialValueInEffect: false,
  });
  const [typedFolder, setTypedFolder] = useState<string | null>(null);
  const [filter, setFilter] = useState('');
  const [chosen, setChosen] = useState<string[]>([]);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ['files', folder, filter],
    queryFn: () => api.files.list.query({ folder, filter }),
    placeholderData: (previous) => previous,
    gcTime: 0,
  });
  const open = (path: string): void => {
    setFolder(path);
    setTypedFolder(null);
    setFilter('');
  };
  const bring = useAction('Upload', upload, {
    showsProblem: true,
    onSuccess: (paths) => {
      open(paths[0].replace(/[\\/][^\\/]*$/, ''));
      setChosen(multiple || paths.length === 1 ? paths : []);
    },
  });
  const toggle = (path: string): void =>
    setChosen(
      !multiple ? [path] : chosen.includes(path) ? chosen.filter((other) => other !== path) : [...chosen, path],
    );
  const listed = data?.entries.flatMap(({ path, isFolder }) => (isFolder ? [] : path)) ?? [];
  const problem = bring.problem ?? error?.message;

  return (
    <Modal
      opened
      size="46rem"
      title={title}
      classNames={{ inner: 'below-bar' }}
      closeButtonProps={{ 'aria-label': 'Close' }}
      onClose={() => onClose([])}
    >
      <div className="stack">
        <div className="controls">
          <TextInput
            label="Folder on the engine's machine"
            size="xs"
            flex={1}
            spellCheck={false}
            value={typedFolder ?? data?.folder ?? folder}
            onChange={(event) => setTypedFolder(event.target.value)}
            onKeyDown={({ key }) => key === 'Enter' && typedFolder !== null && open(typedFolder)}
          />
          <TextInput
            label="Names with"
            size="xs"
            w="10rem"
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
          />
        </div>
        <ul className="file-list" aria-label="Files">
          <li>
            <button
              type="button"
              disabled={data?.parent === data?.folder && !error}
              onClick={() => open(data?.parent ?? '')}
            >
              <FolderUp size="1rem" aria-hidden /> {error ? 'The campaign folder' : 'One folder up'}
            </button>
          </li>
          {data?.entries.map(({ name, path, isFolder, sizeB }) => (
            <li key={path}>
              {isFolder ? (
                <button type="button" onClick={() => open(path)}>
                  <Folder size="1rem" aria-hidden /> {name}
                </button>
              ) : (
                <label>
                  <input
                    type={multiple ? 'checkbox' : 'radio'}
                    name="file"
                    checked={chosen.includes(path)}
                    onChange={() => toggle(path)}
                  />
                  {name}
                  {multiple && chosen.includes(path) && <b>no. {chosen.indexOf(path) + 1}</b>}
                  <span className="remark">{formatQuantity(sizeB, 'B')}</span>
                </label>
              )}
            </li>
          ))}
          {data && data.leftOut > 0 && (
            <li className="remark">{formatCount(data.leftOut)} more: type a part of the name.</li>
          )}
        </ul>
        {problem && <Notice tone="error" title={problem} />}
        <div className="dialog-footer">
          <FileButton
            multiple
            inputProps={{ 'aria-label': 'Files to upload' }}
            onChange={(files) => files.length > 0 && bring.run(files)}
          >
            {(props) => (
              <Button {...props} variant="default" mr="auto" loading={bring.isPending}>
                Upload from this computer…
              </Button>
            )}
          </FileButton>
          {multiple && listed.length > 1 && (
            <Button variant="default" disabled={isPlaceholderData} onClick={() => onClose(listed)}>
              Choose {data?.leftOut ? 'the first' : 'all'} {listed.length} files
            </Button>
          )}
          <Button variant="default" onClick={() => onClose([])}>
            Cancel
          </Button>
          <Button disabled={chosen.length === 0} onClick={() => onClose(chosen)}>
            Choose{chosen.length > 1 && ` ${chosen.length} files`}
          </Button>
        </div>
      </div>
    </Modal>
  );
}
