// usage: node scripts/run.js PROGRAM [ARGUMENT...]
// Sets the checkout up, then runs the program in this very process, where npm's signals arrive.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { setUp } from './set-up.js';

await setUp();

const program = resolve(process.argv[2]);
process.argv.splice(1, 2, program);
await import(pathToFileURL(program).href);
