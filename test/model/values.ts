/** Gives equal values the same number. A value is never changed, so it is serialised only once. */
export class Values {
  private readonly byText = new Map<string, number>();
  private readonly byObject = new WeakMap<object, number>();

  id(value: unknown): number | string {
    if (typeof value !== 'object' || value === null) return String(value);
    let id = this.byObject.get(value);
    if (id === undefined) {
      const text = JSON.stringify(value);
      id = this.byText.get(text) ?? this.byText.size;
      this.byText.set(text, id);
      this.byObject.set(value, id);
    }
    return id;
  }

  /** Calls a pure function once for each list of equal arguments. */
  memoize<Inputs extends unknown[], Result>(pure: (...inputs: Inputs) => Result) {
    const results = new Map<string, Result>();
    return (...inputs: Inputs): Result => {
      let key = '';
      for (const input of inputs) key += `${this.id(input)} `;
      let result = results.get(key);
      if (result === undefined && !results.has(key)) results.set(key, (result = pure(...inputs)));
      return result as Result;
    };
  }
}
