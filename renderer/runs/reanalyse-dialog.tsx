import { Button, Checkbox, Group, Modal, SimpleGrid, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { parameterText } from '../../common/parameters/parameter-text.js';
import { ActionButton } from '../components/action-button.js';
import { ConstantFields, type ConstantsDraft, constantsOf } from '../components/constant-fields.js';
import { Notice } from '../components/notice.js';
import { ParameterField } from '../components/parameter-field.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { isRunning, useLive } from '../engine/live.js';
import { usePipelineInfo } from '../engine/pipeline-info.js';
import { BrowseButton } from '../components/browse-button.js';
import { OriginField } from './origin-field.js';
import { refreshCatalogue } from '../engine/run-queries.js';
import { type Changes, useReanalysisQueue } from './reanalysis-queue.js';

const CUT = 'pipeline.';

const filled = (texts: Record<string, string>): [string, string][] =>
  Object.entries(texts).filter(([, text]) => text.trim() !== '');

interface ReanalyseProps {
  runs: number[];
  /** The version that the form begins with. */
  alignment?: number;
  onStarted?: () => void;
}

function ReanalyseForm({ runs, alignment, onStarted, onClose }: ReanalyseProps & { onClose: () => void }): ReactNode {
  const { data: parameters = [] } = useQuery({
    queryKey: ['run-parameters', runs[0]],
    queryFn: () => api.runs.parameters.query({ run: runs[0] }),
  });
  const geometryFrom = alignment === undefined ? '' : `alignment/${alignment}`;
  const [form, setForm] = useState({ geometryFrom, masksFrom: '', align: false, unbiasedOnly: false });
  const [maskFiles, setMaskFiles] = useState<Record<string, string>>({});
  const [constants, setConstants] = useState<ConstantsDraft>({});
  const [cuts, setCuts] = useState<Record<string, string>>({});
  const start = useAction('Re-analyse', (changes: Changes) => api.runs.queueReanalyses.mutate({ runs, ...changes }), {
    showsProblem: true,
    onSuccess: () => refreshCatalogue().then(onClose).then(onStarted),
  });
  const edit = (change: Partial<typeof form>): void => setForm({ ...form, ...change });

  const info = usePipelineInfo(parameters.find(({ path }) => path === `${CUT}kind`)?.value?.toString());
  const planes = parameters.flatMap(({ path }) => /^(.+)\.chip$/.exec(path)?.[1] ?? []);
  const isTriggered = parameters.some(({ path, value }) => path === 'recording.keep' && value === 'triggered');
  const submit = (): void =>
    start.run({
      ...form,
      ...constantsOf(constants),
      geometryFrom: form.geometryFrom.trim() || undefined,
      masksFrom: form.masksFrom.trim() || undefined,
      maskFiles: Object.fromEntries(filled(maskFiles)),
      changes: filled(cuts).map(([path, value]) => ({ path, value })),
    });
  return (
    <div className="stack">
      <p className="remark">The online results stay as they are. What you leave empty stays as each run recorded it.</p>
      {info?.hasPlanes && (
        <>
          <SimpleGrid cols={2}>
            <OriginField
              label="Alignment from"
              value={form.geometryFrom}
              onChange={(geometryFrom) => edit({ geometryFrom })}
            />
            <OriginField
              label="Masks from"
              isMasks
              value={form.masksFrom}
              onChange={(masksFrom) => edit({ masksFrom })}
            />
          </SimpleGrid>
          <details>
            <summary>Mask files for single planes</summary>
            <SimpleGrid cols={2} verticalSpacing="xs">
              {planes.map((plane) => (
                <Group key={plane} align="end" gap="xs">
                  <TextInput
                    label={`Mask of ${plane}`}
                    size="xs"
                    flex={1}
                    value={maskFiles[plane] ?? ''}
                    onChange={(event) => setMaskFiles({ ...maskFiles, [plane]: event.target.value })}
                  />
                  <BrowseButton
                    size="xs"
                    title={`Choose the mask of ${plane}`}
                    multiple={false}
                    onChosen={([path]) => setMaskFiles({ ...maskFiles, [plane]: path })}
                  />
                </Group>
              ))}
            </SimpleGrid>
          </details>
          <ConstantFields draft={constants} onChange={setConstants} />
        </>
      )}
      {info?.canAlign && (
        <Checkbox
          label="Mask hot pixels and align on the run itself"
          checked={form.align}
          onChange={(event) => edit({ align: event.target.checked })}
        />
      )}
      {isTriggered && (
        <Checkbox
          label="Read only the unbiased sample"
          checked={form.unbiasedOnly}
          onChange={(event) => edit({ unbiasedOnly: event.target.checked })}
        />
      )}
      <SimpleGrid cols={4} verticalSpacing="xs">
        {parameters
          .filter(
            ({ path, type }) => path.startsWith(CUT) && path !== `${CUT}kind` && !['numbers', 'texts'].includes(type),
          )
          .map((parameter) => (
            <ParameterField
              key={parameter.path}
              parameter={parameter}
              label={parameter.path.slice(CUT.length)}
              placeholder={parameterText(parameter.value, parameter.unit) || 'automatic'}
              value={cuts[parameter.path] ?? ''}
              isChanged={Boolean(cuts[parameter.path])}
              onChange={(text) => setCuts({ ...cuts, [parameter.path]: text })}
            />
          ))}
      </SimpleGrid>
      <div className="dialog-footer">
        {start.problem && (
          <Notice tone="error" title="It did not start.">
            {start.problem}
          </Notice>
        )}
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <ActionButton loading={start.isPending} onClick={submit}>
          Start
        </ActionButton>
      </div>
    </div>
  );
}

/** While an analysis runs, it says how far that is instead. */
export function ReanalyseButton({ runs, ...more }: ReanalyseProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const waiting = useReanalysisQueue().waiting.length;
  const percent = useLive(({ current }) =>
    current && isRunning(current) ? Math.floor(100 * current.snapshot.progress) : null,
  );
  const stop = useAction('Stop analysis', async () => {
    await api.analysis.stop.mutate();
    await refreshCatalogue();
  });
  const close = (): void => setOpen(false);
  return (
    <>
      {percent !== null || waiting > 0 ? (
        <ActionButton key="stop" size="xs" variant="default" onClick={() => stop.run()}>
          Stop analysis ({percent ?? 100} %{waiting > 0 && `, ${waiting} waiting`})
        </ActionButton>
      ) : (
        <ActionButton size="xs" variant="default" disabled={runs.length === 0} onClick={() => setOpen(true)}>
          Re-analyse…
        </ActionButton>
      )}
      {isOpen && (
        <Modal
          opened
          size="64rem"
          classNames={{ inner: 'below-bar' }}
          closeOnClickOutside={false}
          closeOnEscape={false}
          title={runs.length === 1 ? `Re-analyse run ${runs[0]}` : `Re-analyse ${runs.length} runs`}
          closeButtonProps={{ 'aria-label': 'Close' }}
          onClose={close}
        >
          <ReanalyseForm runs={runs.toSorted((a, b) => a - b)} {...more} onClose={close} />
        </Modal>
      )}
    </>
  );
}
