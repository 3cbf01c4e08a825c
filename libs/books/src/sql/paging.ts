import type { Repository, FindOptionsWhere } from 'typeorm';
import { cursorRow } from '#db';
import type { PageRequest } from '#core';
import { readAhead } from './overlap.js';

export interface AccountPage extends PageRequest {
  account: string;
}

type AccountRow = { id: string; account: string };

/** If several accounts have a row with this id, it gives that of `preferred`. */
export async function findById<Row extends AccountRow>(
  repository: Repository<Row>,
  id: string,
  preferred: string,
): Promise<Row | undefined> {
  const rows = await repository.findBy({ id } as FindOptionsWhere<Row>);
  return rows.find(({ account }) => account === preferred) ?? rows[0];
}

/** Up to `limit + 1` rows, the latest by `time` first. A late page costs no more than the first. */
export async function findPage<Row extends AccountRow>(
  repository: Repository<Row>,
  time: keyof Row & string,
  { account, limit, starting_after }: AccountPage,
  where: FindOptionsWhere<Row> = {},
): Promise<Row[]> {
  const last = await cursorRow(starting_after, (id) => findById(repository, id, account));
  const query = repository.createQueryBuilder('item').where({ ...where, account });
  if (last) {
    const isBeyond = `item.${time} <= :time AND (item.${time} < :time OR item.id < :id)`;
    query.andWhere(isBeyond, { time: last[time], id: last.id });
  }
  return query
    .orderBy({ [`item.${time}`]: 'DESC', 'item.id': 'DESC' })
    .limit(limit + 1)
    .getMany();
}

/** Reads each page after the last row of the one before, until one has fewer than `fullRows`. */
export async function* inPages<Row>(
  read: (last: Row | undefined) => Promise<Row[]>,
  fullRows = 1,
): AsyncGenerator<Row[]> {
  for (let page = await read(undefined); page.length > 0; page = await read(page.at(-1))) {
    yield page;
    if (page.length < fullRows) return;
  }
}

/** As `inPages`, with each page read while the caller uses the one before. The last may be empty. */
export function inPagesAhead<Row>(
  read: (last: Row | undefined) => Promise<Row[]>,
  fullRows: number,
): AsyncGenerator<Row[]> {
  async function* reads(): AsyncGenerator<{ page: Promise<Row[]> }> {
    for (let page = read(undefined); ; page = read((await page).at(-1))) {
      yield { page };
      if ((await page).length < fullRows) return;
    }
  }
  return readAhead(reads(), ({ page }) => page);
}
