// usage: node test/bench/launch.js PROGRAM.ts [ARGUMENT...]
// Node 20 cannot run TypeScript by itself. `#NAME` imports still reach the built libs in dist.
import { register } from 'node:module';
import { pathToFileURL } from 'node:url';

register('./typescript.hooks.js', import.meta.url);
process.argv.splice(1, 1);
await import(pathToFileURL(process.argv[1]).href);
