// npm runs this after an install in the checkout, before packing, and when installing from git.
import { dependenciesAreInstalled, setUp } from './set-up.js';

// `npm ci --omit=dev` has left the build tools out on purpose. npm tells us through NODE_ENV.
const toolsOmitted =
  process.env.NODE_ENV === 'production' &&
  process.env.npm_command !== 'pack' &&
  !dependenciesAreInstalled();

if (!toolsOmitted) await setUp();
