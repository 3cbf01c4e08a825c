import { Column } from 'typeorm';

// The migrations define the schema. These tell TypeORM and `Table` how to read and write it.

/** An id, a key or a name: text that is compared byte for byte. */
export function ExactColumn({ nullable = false, primary = false } = {}): PropertyDecorator {
  return Column({ type: 'varchar', nullable, primary });
}

export function TextColumn({ nullable = false } = {}): PropertyDecorator {
  return Column({ type: 'text', nullable });
}

/** A count, or money in minor units. */
export function IntegerColumn({ nullable = false, primary = false } = {}): PropertyDecorator {
  return Column({ type: 'bigint', nullable, primary });
}

export function BooleanColumn(): PropertyDecorator {
  return Column({ type: 'boolean' });
}

export function TimeColumn({ nullable = false } = {}): PropertyDecorator {
  return Column({ type: 'datetime', precision: 3, nullable });
}

/** Stored as text, because MySQL's JSON type reorders members and MariaDB's does not. */
export function JsonColumn({ nullable = false } = {}): PropertyDecorator {
  return Column({ type: 'simple-json', nullable });
}
