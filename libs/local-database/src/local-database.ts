import { once } from 'node:events';
import { mkdir, realpath } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createConnection } from 'mysql2/promise';
import {
  DATABASE_NAME,
  prepareDataFolder,
  type DataFolder,
  ownTemporaryFiles,
} from './data-folder.js';
import { lockFolder } from './folder-lock.js';
import { ServerProcess } from './server-process.js';
import { findServerProgram, type ServerProgram } from './server-program.js';

const HOST = '127.0.0.1';
/** Long enough for crash recovery on a slow, busy machine. */
const START_TIMEOUT_MS = 120_000;
const PROBE_INTERVAL_MS = 50;

export interface LocalDatabaseOptions {
  /** Made if missing. Holds the data, the root password and the server's log. */
  dataDir: string;
  /** A free port by default. */
  port?: number;
  /** Further server options, such as `--innodb-buffer-pool-size=1G`. They override ours. */
  serverArguments?: string[];
}

export interface LocalDatabase {
  /** Reaches the database `payonce` as root. */
  readonly url: string;
  /** Crashes the server with SIGKILL. */
  kill(): Promise<void>;
  /** Starts it again on the same port and data, crashing it first if it still runs. */
  restart(): Promise<void>;
  /** Shuts it down cleanly and frees the folder. The data stays. */
  stop(): Promise<void>;
}

/** Runs a private MySQL or MariaDB server on loopback, which never outlives this process. */
export async function startLocalDatabase(options: LocalDatabaseOptions): Promise<LocalDatabase> {
  const program = await findServerProgram();
  await mkdir(options.dataDir, { recursive: true, mode: 0o700 });
  const path = await realpath(options.dataDir);
  const unlock = await lockFolder(path);
  try {
    const folder = await prepareDataFolder(path, program);
    const port = options.port ?? (await freePort());
    const url = `mysql://root:${folder.password}@${HOST}:${port}/${DATABASE_NAME}`;
    const settings = [...serverSettings(program, folder, port), ...(options.serverArguments ?? [])];
    const launch = () => whenReady(new ServerProcess(program, settings, folder.logFile), url);

    let server = await launch();
    return {
      url,
      kill: () => server.end('SIGKILL'),
      async restart() {
        await server.end('SIGKILL');
        server = await launch();
      },
      async stop() {
        await server.end('SIGTERM');
        unlock();
      },
    };
  } catch (error) {
    unlock();
    throw error;
  }
}

function serverSettings(program: ServerProgram, folder: DataFolder, port: number): string[] {
  return [
    `--datadir=${folder.tablesDir}`,
    ownTemporaryFiles(folder),
    `--init-file=${folder.accountsFile}`,
    `--bind-address=${HOST}`,
    `--port=${port}`,
    // No Unix socket: its path could not be longer than about 100 bytes.
    '--socket=',
    '--pid-file=server.pid',
    '--skip-name-resolve',
    '--skip-log-bin',
    '--innodb-flush-log-at-trx-commit=1',
    '--character-set-server=utf8mb4',
    '--max-connections=1000',
    ...(program.flavour === 'mysql' ? ['--mysqlx=0'] : []),
  ];
}

async function whenReady(server: ServerProcess, url: string): Promise<ServerProcess> {
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (server.running && Date.now() < deadline) {
    if (await answers(url)) return server;
    await sleep(PROBE_INTERVAL_MS);
  }
  await server.end('SIGKILL');
  throw await server.failure('The local database did not start');
}

async function answers(url: string): Promise<boolean> {
  // Without TLS, MySQL's first login after a start needs the server's key, which is safe to fetch
  // on loopback. The server then remembers the password, so later clients need no such option.
  const options = { uri: url, connectTimeout: 2000, allowPublicKeyRetrieval: true };
  try {
    await (await createConnection(options)).end();
    return true;
  } catch {
    return false;
  }
}

async function freePort(): Promise<number> {
  const listener = createServer().listen(0, HOST);
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), 'close');
  return port;
}
