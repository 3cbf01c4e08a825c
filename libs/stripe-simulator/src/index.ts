export { type Simulator, type SimulatorOptions, startSimulator } from './simulator.server.js';
export type { AccountControls } from './controls/account.controls.js';
export { CONTROL_PREFIX } from './controls/control.routes.js';
export type { Gate, HoldSpec } from './faults/call.barriers.js';
export type { Call, CallFilter, CallName } from './faults/call.names.js';
export { type Fault, FAULT_KINDS, type FaultKind, type FaultSpec } from './faults/fault.rules.js';
export type { Delivery, WebhookSettings } from './webhooks/webhook.sender.js';
export { seededRandom } from './faults/seeded.random.js';
