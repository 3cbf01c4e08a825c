import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const CHUNK_BYTES = 64 * 1024;

/** A file with no name, which the system frees when it is closed or its process dies. */
export async function openScratchFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `payonce-import-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  await unlink(path);
  return file;
}

/** Reads from the start. Unlike the file's own stream, it leaves the file open when it is dropped. */
export async function* chunksOf(file: FileHandle, maxBytes: number): AsyncGenerator<Buffer> {
  for (let position = 0; position < maxBytes;) {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_BYTES), { position });
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}
