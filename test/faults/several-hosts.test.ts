import { beforeAll, describe, expect, it } from 'vitest';
import { addressOf, Settings } from '#core';
import { migrate, runtimeOf } from '../../apps/server/src/application.js';
import { type HostState, stateOf, withEvictions } from '../../libs/db/src/connection/host-probe.js';
import { galeraProblem } from '../../libs/db/src/connection/packets.js';
import { WriterChoice } from '../../libs/db/src/connection/writer-choice.js';
import { createAuthority } from '../support/certificates.js';
import { queryOnce } from '../support/database.js';
import { startDatabaseProxy } from '../support/database-proxy.js';
import { type OwnServer, useOwnServer } from '../support/own-database.js';
import { eventually, startSystem } from '../support/system.js';

describe('DATABASE_URL', () => {
  const read = (DATABASE_URL: string, env = {}) => new Settings({ DATABASE_URL, ...env }).database;

  it('names several hosts, whatever the password holds', () => {
    const { hosts } = read('mysql://u:p,a@s%2Fs@One:3307, two,[fd00::5]:1/pay');
    expect(hosts.map(addressOf)).toEqual(['one:3307', 'two:3306', '[fd00::5]:1']);
    expect(hosts[1]?.url).toBe('mysql://u:p,a@s%2Fs@two/pay');
  });

  it('needs TLS unless every host is loopback', () => {
    expect(read('mysql://127.0.0.1:1,localhost:2/pay').tls).toBe(false);
    expect(read('mysql://127.0.0.1:1,db/pay').tls).toBe(true);
  });

  it('is refused with a percent sign that the driver cannot decode', () => {
    expect(() => read('mysql://u:100%@one,two/pay')).toThrow('percent-encoded');
  });

  it('is refused with an empty or repeated host, or with a socket', () => {
    expect(() => read('mysql://u:p@one,/pay')).toThrow('DATABASE_URL must be');
    expect(() => read('mysql://u:p@one,two:x/pay')).toThrow('DATABASE_URL must be');
    expect(() => read('mysql://u:p@one,One:3306/pay')).toThrow('twice');
    expect(() => read('mysql://one,two/pay', { DATABASE_SOCKET: '/s' })).toThrow('single host');
  });
});

it("refuses any Galera but MariaDB's", () => {
  expect(galeraProblem({ version: '8.4.3-3.1', wsrep_on: 'ON' })).toContain("only MariaDB's");
  expect(galeraProblem({ version: '8.4.3' })).toBeUndefined();
  expect(galeraProblem({ version: '10.11.6-MariaDB', wsrep_on: 'ON' })).toBeUndefined();
});

describe('the choice of a writer', () => {
  const node = (variables = {}) =>
    stateOf(
      {
        read_only: 'OFF',
        wsrep_on: 'ON',
        wsrep_ready: 'ON',
        wsrep_cluster_status: 'Primary',
        wsrep_cluster_size: '3',
        wsrep_cluster_conf_id: '4',
        wsrep_cluster_state_uuid: 'ours',
        wsrep_local_state_comment: 'Synced',
        ...variables,
      },
      3,
    );
  const [synced, down] = [node(), { problem: 'no answer' }];
  const primary = stateOf({ read_only: 'OFF' }, 2);
  const standby = stateOf({ read_only: 'ON' }, 2);

  /** The writer after each step, which is a number of rounds with the same states. */
  function writersAfter(...steps: [rounds: number, ...HostState[]][]) {
    const choice = new WriterChoice();
    return steps.map(([rounds, ...states]) => {
      for (let round = 0; round < rounds; round++) choice.observe(withEvictions(states));
      return choice.writer;
    });
  }

  it('leaves a node at its second miss, and returns only once it is steady', () => {
    expect(
      writersAfter(
        [1, synced, synced, synced],
        [1, down, synced, synced],
        [1, down, synced, synced],
        [9, synced, synced, synced],
        [1, down, synced, synced],
        [9, synced, synced, synced],
        [1, synced, synced, synced],
      ),
    ).toEqual([0, 0, 1, 1, 1, 1, 0]);
  });

  it.each([
    ['cut off', { wsrep_cluster_status: 'non-Primary' }],
    ['catching up', { wsrep_local_state_comment: 'Joined' }],
    ['a donor', { wsrep_local_state_comment: 'Donor/Desynced' }],
    ['not ready', { wsrep_ready: 'OFF' }],
    ['bootstrapped alone', { wsrep_cluster_size: '1' }],
    ['read-only', { read_only: 'ON' }],
    ['of another cluster', { wsrep_cluster_state_uuid: 'other' }],
    ['started without Galera', { wsrep_on: 'OFF' }],
  ])('never goes to a node that is %s', (_name, variables) => {
    expect(
      writersAfter(
        [1, down, synced, synced],
        [20, node(variables), synced, synced],
        [2, node(variables), down, synced],
        [20, node(variables), down, down],
      ),
    ).toEqual([1, 1, 2, 2]);
  });

  it('does not go to an evicted node that has woken and still calls itself synced', () => {
    const woken = node({ wsrep_cluster_conf_id: '3' });
    expect(writersAfter([20, woken, synced, synced], [10, synced, synced, synced])).toEqual([1, 0]);
  });

  it.each([
    ['without Galera', { wsrep_on: 'OFF' }, down],
    ['in another cluster', { wsrep_cluster_state_uuid: 'other' }, synced],
  ])('leaves a writer that has come back %s', (_name, variables, meanwhile) => {
    expect(
      writersAfter(
        [1, synced, synced, synced],
        [5, down, down, down],
        [5, node(variables), meanwhile, down],
        [2, node(variables), synced, synced],
      ).at(-1),
    ).toBe(1);
  });

  it('follows its writer into a cluster that was rebuilt', () => {
    const rebuilt = node({ wsrep_cluster_state_uuid: 'new' });
    expect(
      writersAfter(
        [1, synced, synced, synced],
        [5, down, down, down],
        [1, rebuilt, rebuilt, rebuilt],
        [2, down, rebuilt, rebuilt],
      ),
    ).toEqual([0, 0, 0, 1]);
  });

  it('follows a promoted standby, and never the old primary until it has stood by', () => {
    expect(
      writersAfter(
        [1, primary, standby],
        [20, down, standby],
        [1, down, primary],
        [20, primary, primary],
        [20, primary, down],
        [1, standby, primary],
        [2, primary, standby],
      ),
    ).toEqual([0, 0, 1, 1, 1, 1, 0]);
  });

  it('does not begin with two databases that both take writes', () => {
    const other = node({ wsrep_cluster_state_uuid: 'other' });
    for (const states of [
      [primary, primary],
      [synced, primary],
      [primary, synced],
      [synced, other],
    ]) {
      expect(writersAfter([5, ...states])).toEqual([undefined]);
    }
  });
});

describe('two real servers', () => {
  const authority = createAuthority();
  const serving = (host: string) =>
    useOwnServer((server) => {
      const { cert, key } = authority.issue(host);
      return [`--ssl-cert=${server.file('cert', cert)}`, `--ssl-key=${server.file('key', key)}`];
    });
  const [first, second] = [serving('127.0.0.1'), serving('localhost')];
  const DATABASE_CA_FILE = first.file('ca', authority.cert);
  const urlOf = ({ process }: OwnServer) => `mysql://shop:secret@${new URL(process.url).host}/pay`;
  const andSecond = (url: string) => url.replace(/\/pay$/, `,localhost:${secondPort()}/pay`);
  const secondPort = () => new URL(second.process.url).port;

  beforeAll(async () => {
    for (const server of [first, second]) {
      await server.asRoot('CREATE DATABASE pay');
      await server.asRoot("CREATE USER shop IDENTIFIED BY 'secret'");
      await server.asRoot('GRANT ALL ON pay.* TO shop');
    }
  });

  it('are refused while both are writable, with the state of each', async () => {
    const settings = new Settings({ DATABASE_URL: andSecond(urlOf(first)), DATABASE_CA_FILE });
    await expect(migrate(runtimeOf(settings))).rejects.toThrow(
      /127\.0\.0\.1:\d+: writable\n {2}localhost:\d+: writable/,
    );
  });

  it('take over from each other when one hangs, each under its own name', async () => {
    await second.asRoot('SET GLOBAL read_only = 1');
    const proxy = await startDatabaseProxy(urlOf(first));
    const DATABASE_URL = andSecond(proxy.url);
    const system = await startSystem({ role: 'api', env: { DATABASE_URL, DATABASE_CA_FILE } });
    expect((await system.api.pay()).status).toBe(201);
    expect(await queryOnce(urlOf(first), 'SELECT id FROM payments')).toHaveLength(1);

    proxy.freeze();
    const waiting = system.sql('SELECT 1');
    await second.asRoot('SET GLOBAL read_only = 0');

    await expect(waiting).rejects.toThrow('unavailable');
    const [{ port }] = await eventually(() => system.sql('SELECT @@port port'));
    expect(String(port)).toBe(secondPort());
    expect(system.logs.join()).toContain('database writer moved');
  });
});
