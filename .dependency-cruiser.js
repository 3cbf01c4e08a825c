/** A lib may import the libs of the layers before its own, and no others. */
const LAYERS = [
  ['core'],
  ['db'],
  ['access', 'idempotency', 'provider', 'ledger', 'events'],
  ['payments'],
  ['reconciler', 'statements'],
  ['insights', 'notifications'],
];
/** These run whole systems, so they may import any lib. A lib named nowhere here may import none. */
const ORCHESTRATORS = ['drill', 'sample'];

const libs = (names) => `^libs/(${names.join('|')})/`;
const STRIPE = '(^|/)node_modules/stripe/';
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    rule('no-cycles', {}, { circular: true }),
    rule('resolvable', {}, { couldNotResolve: true }),
    rule(
      'libs-only-through-their-index',
      { path: '^((?:apps|libs)/[^/]+)/' },
      { path: '^libs/', pathNot: ['^$1/', '^libs/[^/]+/src/index\\.ts$'] },
    ),
    rule(
      'nothing-imports-an-app',
      { path: '^((?:apps|libs)/[^/]+)/' },
      { path: '^apps/', pathNot: '^$1/' },
    ),
    ...LAYERS.map((layer, depth) =>
      rule(
        'imports-run-one-way',
        { path: libs(layer) },
        { path: '^libs/', pathNot: libs(['$1', ...LAYERS.slice(0, depth).flat()]) },
      ),
    ),
    rule(
      'standalone-libs-import-no-other',
      { path: '^libs/([^/]+)/', pathNot: libs([...LAYERS.flat(), ...ORCHESTRATORS]) },
      { path: '^libs/', pathNot: '^libs/$1/' },
    ),
    rule(
      'console-imports-only-the-client',
      { path: '^apps/console/' },
      { path: '^libs/', pathNot: libs(['client']) },
    ),
    rule(
      'only-the-provider-imports-stripe',
      { pathNot: libs(['provider', 'stripe-simulator']) },
      { path: STRIPE },
    ),
    rule(
      'the-simulator-takes-only-types-from-stripe',
      { path: libs(['stripe-simulator']) },
      { path: STRIPE, dependencyTypesNot: ['type-only'] },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['payonce-source', 'import', 'node', 'default', 'types'],
    },
  },
};
