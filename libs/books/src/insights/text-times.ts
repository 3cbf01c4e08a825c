/** A query's row as the API shows it. */
export function withTextTimes<View>(row: object): View {
  const shown = (value: unknown): unknown => (value instanceof Date ? value.toISOString() : value);
  return Object.fromEntries(
    Object.entries(row).map(([name, value]) => [name, shown(value)]),
  ) as View;
}
