import { getMetadataStorage, type ValidatorConstraintInterface } from 'class-validator';

/** A class whose decorated properties describe a body or a query. */
export type Shape = new () => object;

export interface Mistake {
  field: string;
  message: string;
}

export const FIELD_RULE = 'field';
const MAX_UNKNOWN_FIELDS_NAMED = 10;
const MAX_NAME_LENGTH = 60;
const checksByShape = new Map<Shape, Map<string, ValidatorConstraintInterface[]>>();

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * Runs the class-validator constraints that `Field` registered. `validateSync` would gather them
 * anew for each request, and its whitelist lets by names such as `constructor`. Messages name the
 * field and never quote its value, which could be a card number.
 */
export function mistakesIn(shape: Shape, object: Record<string, unknown>): Mistake[] {
  const checks = checksOf(shape);
  const mistakes = Object.keys(object)
    .filter((name) => !checks.has(name))
    .slice(0, MAX_UNKNOWN_FIELDS_NAMED)
    .map((name) => name.slice(0, MAX_NAME_LENGTH))
    .map((field) => ({ field, message: `${field} is not a known field` }));
  for (const [property, constraints] of checks) {
    const value = object[property];
    const context = { targetName: shape.name, object, property, value, constraints: [] };
    const broken = constraints.find((constraint) => constraint.validate(value, context) !== true);
    if (broken) mistakes.push({ field: property, message: broken.defaultMessage?.(context) ?? '' });
  }
  return mistakes;
}

function checksOf(shape: Shape): Map<string, ValidatorConstraintInterface[]> {
  const known = checksByShape.get(shape);
  if (known) return known;
  const storage = getMetadataStorage();
  const checks = new Map<string, ValidatorConstraintInterface[]>();
  for (const rule of storage.getTargetValidationMetadatas(shape, '', true, false)) {
    const { name, propertyName, constraintCls } = rule;
    if (name !== FIELD_RULE) throw new Error(`Declare ${shape.name}.${propertyName} with Field`);
    const added = storage
      .getTargetValidatorConstraints(constraintCls)
      .map(({ instance }) => instance);
    checks.set(propertyName, [...(checks.get(propertyName) ?? []), ...added]);
  }
  checksByShape.set(shape, checks);
  return checks;
}
