import './no-eval.js';
import '@fontsource-variable/inter';
import '@mantine/core/styles.css';
import './console.css';
import { createTheme, MantineProvider } from '@mantine/core';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { soundAlarms } from './alarms/sound.js';
import { queryClient } from './engine/api.js';
import { guardDoubleClicks } from './engine/double-click.js';
import { followEngine } from './engine/follow.js';
import { PipelineEntries } from './engine/pipeline-entry.js';
import { rejoinTogether } from './engine/rejoin.js';
import { followShift } from './engine/signature.js';
import { ConsoleFrame } from './frame/console-frame.js';
import { PIPELINES } from './pipelines.js';

const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  defaultRadius: 'sm',
  primaryShade: 8,
  respectReducedMotion: true,
  colors: {
    dark: [
      '#e6ebf2',
      '#b9c2cf',
      '#9aa5b5',
      '#778394',
      '#3a4453',
      '#2c3441',
      '#202733',
      '#171c24',
      '#0f1319',
      '#0a0d11',
    ],
  },
});

followEngine();
followShift();
rejoinTogether();
guardDoubleClicks();
// A detached plot leaves that to its console.
if (!new URLSearchParams(location.hash.slice(1)).has('plot')) soundAlarms();
createRoot(document.getElementById('root')!).render(
  <MantineProvider theme={theme} defaultColorScheme="dark">
    <QueryClientProvider client={queryClient}>
      <PipelineEntries.Provider value={PIPELINES}>
        <ConsoleFrame />
      </PipelineEntries.Provider>
    </QueryClientProvider>
  </MantineProvider>,
);
