import { getMetadataStorage, validateSync } from 'class-validator';

/** A class whose decorated properties describe a body or a query. */
export type Shape = new () => object;

export interface Mistake {
  field: string;
  message: string;
}

const MAX_UNKNOWN_FIELDS_NAMED = 10;
const fieldNames = new Map<Shape, Set<string>>();

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Messages name the field and never quote its value, which could be a card number. */
export function mistakesIn(shape: Shape, fields: Record<string, unknown>): Mistake[] {
  const known = fieldsOf(shape);
  const instance = new shape() as Record<string, unknown>;
  const unknown: Mistake[] = [];
  // Not class-validator's whitelist: it lets by names such as `constructor`, and then trips on them.
  for (const name of Object.keys(fields)) {
    if (known.has(name)) instance[name] = fields[name];
    else if (unknown.length < MAX_UNKNOWN_FIELDS_NAMED) {
      const field = name.slice(0, 60);
      unknown.push({ field, message: `${field} is not a known field` });
    }
  }
  const invalid = validateSync(instance, { forbidUnknownValues: false }).map(
    ({ property, constraints = {} }) => ({
      field: property,
      message: Object.values(constraints).join('; '),
    }),
  );
  return [...unknown, ...invalid];
}

function fieldsOf(shape: Shape): Set<string> {
  let names = fieldNames.get(shape);
  if (!names) {
    const rules = getMetadataStorage().getTargetValidationMetadatas(shape, '', true, false);
    fieldNames.set(shape, (names = new Set(rules.map(({ propertyName }) => propertyName))));
  }
  return names;
}
