/** Reads an amount that a person typed. Its digits are moved as text, so nothing is rounded. */
export function toMinorUnits(text: string, decimals: number): number {
  const [, whole, fraction = ''] = /^(\d{1,12})(?:\.(\d+))?$/.exec(text) ?? [];
  if (whole === undefined || fraction.length > decimals) {
    const example = decimals > 0 ? `1250.${'5'.padEnd(decimals, '0')}` : '1250';
    throw new Error(
      `Write the amount like ${example}, with no thousands separator and ${decimals > 0 ? `at most ${decimals}` : 'no'} decimals.`,
    );
  }
  return Number(whole + fraction.padEnd(decimals, '0'));
}
