export { type DailySales, HourlySales } from './hourly-sales.js';
export { InsightsModule } from './insights.module.js';
export { AGE_BANDS, type OpenCount, type UnclearOperation } from './open-operations.js';
export * from './overviews.js';
export * from './search.js';
export * from './traces.js';
