import { writeFileSync } from 'node:fs';
import { it } from 'vitest';
import stringify from 'safe-stable-stringify';
import { startSystem } from './support/system.js';
it('dumps', async () => {
  const s = await startSystem({ role: 'api', env: { METRICS_TOKEN: 'x'.repeat(20) } });
  const m = (await s.api.as('x'.repeat(20)).get('/metrics')).text
    .split('\n')
    .filter((l) => l.startsWith('#'))
    .join('\n');
  const d = (await s.api.get('/openapi.json')).body;
  writeFileSync(process.env.OUT!, stringify(d, null, 1) + Object.keys(d.paths).join('\n') + m);
});
