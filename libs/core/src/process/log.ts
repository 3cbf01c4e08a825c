import { type DestinationStream, pino } from 'pino';

/** Structured logging. An error goes in the `err` field. */
export abstract class Log {
  abstract info(fields: object, message: string): void;
  abstract warn(fields: object, message: string): void;
  abstract error(fields: object, message: string): void;
}

export function createLog(level: string, destination: DestinationStream): Log {
  return pino(
    {
      level,
      // Only these members: a library's error can carry the query or the request that caused it.
      serializers: { err: ({ name, message, stack }: Error) => ({ name, message, stack }) },
    },
    destination,
  );
}
