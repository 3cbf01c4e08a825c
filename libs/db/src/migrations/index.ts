import { Access1798761600001 } from './access.migration.js';
import { Approvals1799107200040 } from './approvals.migration.js';
import { ApprovedAt1799193600070 } from './approved-at.migration.js';
import { Audit1799107200005 } from './audit.migration.js';
import { Bank1799107200010 } from './bank.migration.js';
import { Checkpoints1799193600050 } from './checkpoints.migration.js';
import { Checks1799107200070 } from './checks.migration.js';
import { Compact1799193600081 } from './compact.migration.js';
import { Connectors1798934400020 } from './connectors.migration.js';
import { Console1798761600020 } from './console.migration.js';
import { DisputeActions1799020800040 } from './dispute-actions.migration.js';
import { DisputeMovements1798848000001 } from './dispute-movements.migration.js';
import { DisputeQueue1799020800090 } from './dispute-queue.migration.js';
import { EncryptedSecrets1799107200050 } from './encrypted-secrets.migration.js';
import { Erasure1799020800050 } from './erasure.migration.js';
import { Events1798761600003 } from './events.migration.js';
import { FilterKeys1799193600083 } from './filter-keys.migration.js';
import { Finding1799020800010 } from './finding.migration.js';
import { Imports1799020800015 } from './imports.migration.js';
import { Journals1799107200020 } from './journals.migration.js';
import { Leases1799193600080 } from './leases.migration.js';
import { ListedUntil1799193600040 } from './listed-until.migration.js';
import { Nonces1799107200110 } from './nonces.migration.js';
import { Notifications1798934400010 } from './notifications.migration.js';
import { OutstandingPayouts1799107200060 } from './outstanding-payouts.migration.js';
import { Payments1798761600002 } from './payments.migration.js';
import { People1799107200030 } from './people.migration.js';
import { Periods1798934400003 } from './periods.migration.js';
import { Proofs1798934400001 } from './proofs.migration.js';
import { RowTags1799193600084 } from './row-tags.migration.js';
import { Safeguards1798848000010 } from './safeguards.migration.js';
import { Search1799020800080 } from './search.migration.js';
import { SecondAccount1799193600010 } from './second-account.migration.js';
import { Setups1799020800020 } from './setups.migration.js';
import { StakeOrder1799020800070 } from './stake-order.migration.js';
import { Statements1798761600010 } from './statements.migration.js';
import { TenantPin1798848000002 } from './tenant-pin.migration.js';
import { Traces1799020800060 } from './traces.migration.js';
import { UnreadableRows1798934400002 } from './unreadable-rows.migration.js';

/** TypeORM orders migrations by the time that ends each class's name. */
export const MIGRATIONS = [
  Access1798761600001,
  Payments1798761600002,
  Events1798761600003,
  Statements1798761600010,
  Console1798761600020,
  DisputeMovements1798848000001,
  TenantPin1798848000002,
  Safeguards1798848000010,
  Proofs1798934400001,
  UnreadableRows1798934400002,
  Periods1798934400003,
  Notifications1798934400010,
  Connectors1798934400020,
  Finding1799020800010,
  Imports1799020800015,
  Setups1799020800020,
  DisputeActions1799020800040,
  Erasure1799020800050,
  Traces1799020800060,
  StakeOrder1799020800070,
  Search1799020800080,
  DisputeQueue1799020800090,
  Audit1799107200005,
  Bank1799107200010,
  Journals1799107200020,
  People1799107200030,
  Approvals1799107200040,
  EncryptedSecrets1799107200050,
  OutstandingPayouts1799107200060,
  Checks1799107200070,
  Nonces1799107200110,
  SecondAccount1799193600010,
  ListedUntil1799193600040,
  Checkpoints1799193600050,
  ApprovedAt1799193600070,
  Leases1799193600080,
  Compact1799193600081,
  FilterKeys1799193600083,
  RowTags1799193600084,
];
