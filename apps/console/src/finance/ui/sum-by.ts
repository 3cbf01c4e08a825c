export function sumBy<Key extends string, Figure extends string>(
  rows: (Record<Key, string> & Record<Figure, number>)[],
  key: Key,
  figure: Figure,
): Map<string, number> {
  const sums = new Map<string, number>();
  for (const row of rows) {
    const amount: number = row[figure];
    sums.set(row[key], (sums.get(row[key]) ?? 0) + amount);
  }
  return sums;
}
