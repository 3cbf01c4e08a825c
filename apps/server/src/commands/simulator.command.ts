import { type Command, InvalidArgumentError } from 'commander';
import { startSimulator } from '#stripe-simulator';

interface Flags {
  port: number;
  host: string;
  publicUrl?: string;
  webhookUrl?: string;
  webhookSecret?: string;
  dataDir?: string;
}

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a whole number from 0 to 65535.');
}

function parseHttpUrl(text: string): string {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError('It must be an http or https URL.');
}

async function run(flags: Flags, command: Command): Promise<void> {
  const { webhookUrl: url, webhookSecret: secret, ...options } = flags;
  if ((url === undefined) !== (secret === undefined)) {
    command.error('error: --webhook-url and --webhook-secret go together');
  }
  const simulator = await startSimulator({ ...options, webhook: { url, secret } }).catch(
    (error: Error) => command.error(`error: the simulator could not start: ${error.message}`),
  );
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void simulator.close());
  console.log(`Stripe simulator listening on ${simulator.url}`);
}

export function define(command: Command): void {
  command
    .option('--port <port>', 'port to listen on; 0 takes a free one', parsePort, 12111)
    .option('--host <host>', 'address to listen on', '127.0.0.1')
    .option('--public-url <url>', 'where browsers reach the 3-D Secure page', parseHttpUrl)
    .option('--webhook-url <url>', 'endpoint that receives signed events', parseHttpUrl)
    .option('--webhook-secret <secret>', 'secret that signs them')
    .option('--data-dir <directory>', 'keep the state here across restarts')
    .action(run);
}
