import type { components } from './schema.generated.js';

export type { operations as Operations } from './schema.generated.js';

/** Every request and answer body of the API, by its name in the OpenAPI document. */
export type Schemas = components['schemas'];
