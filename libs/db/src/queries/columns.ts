import { Column, type ColumnOptions } from 'typeorm';

// The migrations define the schema. These tell TypeORM and `Table` how to read and write it.

/** `name` is for a column that is not its property's name in snake case. */
type Options = Pick<ColumnOptions, 'name' | 'nullable' | 'primary'>;

/** An id, a key or a name: text that is compared byte for byte. */
export function ExactColumn(options?: Options): PropertyDecorator {
  return Column({ type: 'varchar', ...options });
}

export function TextColumn(options?: Options): PropertyDecorator {
  return Column({ type: 'text', ...options });
}

/** A count, or money in minor units. */
export function IntegerColumn(options?: Options): PropertyDecorator {
  return Column({ type: 'bigint', ...options });
}

export function BooleanColumn(): PropertyDecorator {
  return Column({ type: 'boolean' });
}

export function TimeColumn(options?: Options): PropertyDecorator {
  return Column({ type: 'datetime', precision: 3, ...options });
}

/** Stored as text, because MySQL's JSON type reorders members and MariaDB's does not. */
export function JsonColumn(options?: Options): PropertyDecorator {
  return Column({ type: 'simple-json', ...options });
}
