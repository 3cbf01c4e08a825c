/** Runs work for the same key one after another within this process. It saves conflicts, no more. */
export class Turns {
  private readonly tails = new Map<string, Promise<unknown>>();

  async take<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const turn = this.tails.get(key)?.then(work, work) ?? work();
    this.tails.set(key, turn);
    try {
      return await turn;
    } finally {
      if (this.tails.get(key) === turn) this.tails.delete(key);
    }
  }

  isTaken(key: string): boolean {
    return this.tails.has(key);
  }
}
