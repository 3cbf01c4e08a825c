import { createRequire } from 'node:module';
import { join } from 'node:path';

/** The folder that a page of apps/console is built into, whether this runs from source or from dist. */
export function builtPage(name: 'finance' | 'demo'): string {
  const manifest = createRequire(import.meta.url).resolve('payonce/package.json');
  return join(manifest, '../dist/console', name);
}
