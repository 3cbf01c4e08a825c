export type Variables = Record<string, string | undefined>;

/** Reads environment variables and collects every error. Values may be secret, so none is echoed. */
export class Environment {
  readonly errors: string[] = [];

  constructor(private readonly variables: Variables) {}

  /** An empty variable counts as unset. */
  text(name: string, isValid: (value: string) => boolean, expected: string): string | undefined {
    const value = this.variables[name]?.trim();
    if (!value) return undefined;
    if (!isValid(value)) this.errors.push(`${name} must be ${expected}`);
    return value;
  }

  list(name: string, isValid: (value: string) => boolean, expected: string): string[] {
    const split = (value: string): string[] => value.split(/\s*,\s*/).filter(Boolean);
    const allValid = (value: string): boolean => split(value).every((item) => isValid(item));
    return split(this.text(name, allValid, `${expected}, separated by commas`) ?? '');
  }

  integer(name: string, fallback: number, min: number, max: number): number {
    const inRange = (value: string): boolean =>
      /^\d+$/.test(value) && Number(value) >= min && Number(value) <= max;
    return Number(this.text(name, inRange, `a whole number from ${min} to ${max}`) ?? fallback);
  }

  choice<Choice extends string>(name: string, choices: readonly [Choice, ...Choice[]]): Choice {
    const isChoice = (value: string): boolean => choices.some((choice) => choice === value);
    const value = this.text(name, isChoice, `one of ${choices.join(', ')}`);
    return choices.find((choice) => choice === value) ?? choices[0];
  }

  require(name: string, value: string | undefined): string {
    if (value === undefined) this.errors.push(`${name} is required`);
    return value ?? '';
  }
}
