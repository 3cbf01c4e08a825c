import { escape } from 'mysql2';
import type { EntityMetadata } from 'typeorm';
import { groupBy } from '#core';
import { groupedLookup } from './batcher.js';
import type { Insert, Literals, Update } from './writes.js';

type Values = Record<string, unknown>;

/** `clauses` is what follows `FROM table`, with `?` for each parameter. */
type Select<Row> = (clauses: string, parameters?: unknown[]) => Promise<Row[]>;

export type LookUp<Row> = (key: string) => Promise<Row | undefined>;

export type ListBy<Row> = (key: string) => Promise<Row[]>;

interface Column {
  property: string;
  name: string;
  isJson: boolean;
  isBoolean: boolean;
}

/** An entity's rows as plain SQL, for the paths where the query builder costs too much. */
export class Table<Row extends object> {
  readonly name: string;
  readonly select: Select<Row>;
  /** Reads by id. Concurrent reads share a query, and may share the row object: do not change it. */
  readonly get: LookUp<Row>;
  private readonly columns: Map<string, Column>;
  private readonly inserted: Column[];
  private readonly insertedNames: string;

  constructor(
    metadata: EntityMetadata,
    private readonly query: (sql: string, parameters: unknown[]) => Promise<Values[]>,
  ) {
    const columns = metadata.columns.map((column) => ({
      property: column.propertyName,
      name: `\`${column.databaseName}\``,
      isJson: column.type === 'simple-json',
      isBoolean: column.type === 'boolean',
      isInserted: column.isInsert && !column.isGenerated,
    }));
    this.name = metadata.tableName;
    this.columns = new Map(columns.map((column) => [column.property, column]));
    this.inserted = columns.filter(({ isInserted }) => isInserted);
    this.insertedNames = this.inserted.map(({ name }) => name).join(',');
    this.select = this.selecting([...this.columns.keys()] as (keyof Row & string)[]) as Select<Row>;
    this.get = this.lookUpBy('id' as keyof Row & string);
  }

  /** A `get` by another unique column. */
  lookUpBy(property: keyof Row & string): LookUp<Row> {
    return groupedLookup<string, Row>(
      (keys) => this.select(`WHERE ${this.column(property).name} IN (?)`, [keys]),
      (found) => (typeof found === 'string' ? found : (found[property] as string)),
    );
  }

  /** As `lookUpBy`, for a column that rows share. `order` is an `ORDER BY` clause. */
  listBy(property: keyof Row & string, order = ''): ListBy<Row> {
    const keyOf = (row: Row): string => row[property] as string;
    const clauses = `WHERE ${this.column(property).name} IN (?) ${order}`;
    const lookUp = groupedLookup<string, [Row, ...Row[]]>(
      async (keys) => [...groupBy(await this.select(clauses, [keys]), keyOf).values()],
      (found) => (typeof found === 'string' ? found : keyOf(found[0])),
    );
    return async (key) => (await lookUp(key)) ?? [];
  }

  /** A `select` of some properties only. */
  selecting<Property extends keyof Row & string>(
    properties: Property[],
  ): Select<Pick<Row, Property>> {
    const columns = properties.map((property) => this.column(property));
    const converted = columns.filter(({ isJson, isBoolean }) => isJson || isBoolean);
    const selected = columns.map(({ name, property }) => `${name} \`${property}\``).join(',');
    return async (clauses, parameters = []) => {
      const rows = await this.query(`SELECT ${selected} FROM ${this.name} ${clauses}`, parameters);
      for (const { property, isJson } of converted) {
        for (const row of rows) {
          const value = row[property];
          if (value !== null) row[property] = isJson ? JSON.parse(value as string) : value === 1;
        }
      }
      return rows as Pick<Row, Property>[];
    };
  }

  insert(row: Row): Insert {
    return this.insertOf(row, this.inserted, this.insertedNames);
  }

  /**
   * For many rows that go in statements of their own. Columns that are null in all of them are left
   * out, which saves the server a fifth of its work. So no nullable column may have a default.
   */
  insertAll(rows: Row[]): Insert[] {
    const used = this.inserted.filter(({ property }) =>
      rows.some((row) => (row as Values)[property] !== null),
    );
    const columns = used.map(({ name }) => name).join(',');
    return rows.map((row) => this.insertOf(row, used, columns));
  }

  /** Leaves a row that already holds the key as it is. */
  insertIfAbsent(row: Row): Insert {
    return { ...this.insert(row), kind: 'insert_if_absent' };
  }

  /** With `expected`, changes the row only while it still has those values. */
  update(id: string, changes: Partial<Row>, expected: Partial<Row> = {}): Update {
    const [set, where] = [this.literals(changes), this.literals(expected)];
    return { kind: 'update', table: this.name, id: escape(id), set, where };
  }

  /** The same, but the whole commit is a conflict unless the row is there with those values. */
  updateOrConflict(id: string, changes: Partial<Row>, expected: Partial<Row>): Update {
    return { mustMatch: true, ...this.update(id, changes, expected) };
  }

  private insertOf(row: Row, used: Column[], columns: string): Insert {
    const values = used.map((column) => literal(column, (row as Values)[column.property]));
    return { kind: 'insert', table: this.name, columns, tuple: `(${values.join(',')})` };
  }

  private column(property: string): Column {
    const column = this.columns.get(property);
    if (!column) throw new Error(`${this.name} has no column for ${property}`);
    return column;
  }

  private literals(values: Values): Literals {
    const literals: Literals = new Map();
    for (const property in values) {
      const column = this.column(property);
      literals.set(column.name, literal(column, values[property]));
    }
    return literals;
  }
}

function literal({ isJson }: Column, value: unknown): string {
  if (value === null || value === undefined) return 'NULL';
  return escape((isJson ? JSON.stringify(value) : value) as string, true, 'Z');
}
