import { randomBytes } from 'node:crypto';
import { createConnection } from 'mysql2/promise';

/** Options for a server whose data may be lost with the machine, though not with the process. */
export const FAST_SERVER = [
  // Migrating takes twice as long with a file for each table.
  '--innodb-file-per-table=0',
  '--innodb-flush-log-at-trx-commit=2',
  '--innodb-doublewrite=0',
];

export interface TestDatabase {
  url: string;
  drop(): Promise<void>;
}

/** A fresh, empty database on the server that the global set-up chose. */
export async function createTestDatabase(): Promise<TestDatabase> {
  const serverUrl = process.env.TEST_DATABASE_URL;
  if (!serverUrl) throw new Error('TEST_DATABASE_URL is not set. Run the tests with `npm test`.');
  const name = `${namePrefix()}${randomBytes(8).toString('hex')}`;
  await queryOnce(serverUrl, `CREATE DATABASE ${name}`);
  const url = new URL(serverUrl);
  url.pathname = name;
  return {
    url: url.href,
    drop: async () => void (await queryOnce(serverUrl, `DROP DATABASE IF EXISTS ${name}`)),
  };
}

/** Drops what is left of this run's databases, on a server that outlives the run. */
export async function dropTestDatabases(serverUrl: string) {
  for (const row of await queryOnce(serverUrl, `SHOW DATABASES LIKE '${namePrefix()}%'`)) {
    await queryOnce(serverUrl, `DROP DATABASE ${Object.values(row)[0]}`);
  }
}

/** Several runs may share a server. */
function namePrefix() {
  return `payonce_test_${process.env.TEST_RUN_ID ?? ''}`;
}

/** Runs one statement on a connection of its own. */
export async function queryOnce(url: string, sql: string): Promise<any> {
  const connection = await createConnection({ uri: url, allowPublicKeyRetrieval: true });
  try {
    return (await connection.query(sql))[0];
  } finally {
    await connection.end();
  }
}

/** The server fails the first insert into the table with this error. The table `tries` gets a row for each. */
export async function failFirstInsert(url: string, table: string, errno: number) {
  // MyISAM, so that the count outlives the rollback.
  await queryOnce(url, 'CREATE TABLE tries (n INT) ENGINE = MyISAM');
  await queryOnce(
    url,
    `CREATE TRIGGER fail_once BEFORE INSERT ON ${table} FOR EACH ROW BEGIN
      INSERT INTO tries VALUES (1);
      IF (SELECT COUNT(*) FROM tries) = 1 THEN SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = ${errno}; END IF;
    END`,
  );
}
