import { skipToken, useQuery } from '@tanstack/react-query';
import type { Setup } from '../../common/setup/setup.js';
import { api } from './api.js';
import { useControl } from './live.js';

/** A stored version, which never changes. While another loads, the last one stands in, so that views do not blink. */
export function useSetupVersion(version: number | undefined): Setup | undefined {
  const { data } = useQuery({
    queryKey: ['setup-version', version],
    queryFn:
      version === undefined ? skipToken : async () => (await api.setups.get.query({ version, isBrief: true })).setup,
    placeholderData: (previous) => previous,
    staleTime: Infinity,
    gcTime: 10_000,
    structuralSharing: false,
  });
  return version === undefined ? undefined : data;
}

export function useOpenSetup(): Setup | undefined {
  return useSetupVersion(useControl(({ setup }) => setup.version));
}
