// Builds each page of apps/console, or only those named: node scripts/build-console.js [PAGE...]
import { existsSync, readdirSync } from 'node:fs';
import { build } from 'vite';

// Whatever the caller's environment says, React's development build is not what we ship.
process.env.NODE_ENV = 'production';

const named = process.argv.slice(2);
const pages = readdirSync('apps/console/src').filter((name) =>
  existsSync(`apps/console/src/${name}/index.html`),
);
for (const mode of named.length > 0 ? named : pages) {
  await build({ configFile: 'apps/console/vite.config.js', mode, logLevel: 'warn' });
}
