import { Injectable } from '@nestjs/common';
import { type OperationResponse, type Begun, type Operation, Operations } from '#operations';

/** Work that a request began. It outlives the request: a client that hangs up cancels nothing. */
@Injectable()
export class Foreground {
  private readonly running = new Set<Promise<unknown>>();

  constructor(private readonly operations: Operations) {}

  start(operation: Operation, work: () => Promise<OperationResponse | undefined>): Begun {
    const done = this.operations.queue
      .hold(operation, work)
      .finally(() => this.running.delete(done));
    this.running.add(done);
    return { operation, done };
  }

  async drain(): Promise<void> {
    await Promise.all(this.running);
  }
}
