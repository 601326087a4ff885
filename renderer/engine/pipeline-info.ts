import { useQuery } from '@tanstack/react-query';
import type { PipelineInfo } from '../../common/review/analysis.js';
import { api } from './api.js';

const NONE = [] as const;

/** What the engine's pipelines declare. */
function usePipelineInfos(): readonly PipelineInfo[] {
  return (
    useQuery({ queryKey: ['pipelines'], queryFn: () => api.pipelines.list.query(), staleTime: Infinity }).data ?? NONE
  );
}

export function usePipelineInfo(kind: string | undefined): PipelineInfo | undefined {
  return usePipelineInfos().find((info) => info.kind === kind);
}
