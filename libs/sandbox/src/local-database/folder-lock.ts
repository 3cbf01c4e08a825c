import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';

/**
 * Claims a folder for this process and returns the function that frees it. The claim is a listening
 * socket: unlike a file with a process id, it cannot seem alive after its owner was killed.
 */
export async function lockFolder(path: string): Promise<() => void> {
  const name = `payonce-${createHash('sha256').update(path).digest('hex').slice(0, 32)}`;
  // Linux has socket names that vanish with their owner; elsewhere a dead owner leaves a file.
  const leavesFile = process.platform !== 'linux';
  const address = leavesFile ? `/tmp/${name}` : `\0${name}`;
  if (leavesFile && !(await isListening(address))) await rm(address, { force: true });

  const lock = createServer((visitor) => visitor.destroy()).unref();
  try {
    await once(lock.listen(address), 'listening');
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw cause;
    throw new Error(`Another payonce is using the database in ${path}. Stop that one first.`, {
      cause,
    });
  }
  return () => void lock.close();
}

async function isListening(address: string): Promise<boolean> {
  const socket = connect(address);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
