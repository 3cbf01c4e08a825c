import mysql, { type Pool, type PoolOptions, type TypeCast } from 'mysql2';
import { DataSource, type DataSourceOptions, DefaultNamingStrategy } from 'typeorm';
import { snakeCase } from 'typeorm/util/StringUtils.js';
import type { Settings } from '#core';
import { isUnknownVariable } from './database-errors.js';
import { galeraProblem, packetLimitProblem } from './packets.js';
import { securityOptions, withTlsAdvice } from './transport.js';
import { type VariableRow, variablesOf } from './variables.js';
import type { Writer } from './writer.js';

// Nothing is left to the server's defaults. The driver's escaping is only sound under this
// sql_mode (no NO_BACKSLASH_ESCAPES) and character set. ProxySQL misreads a packet that begins with
// SET NAMES.
const SESSION_SETUP = `SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
  SET NAMES utf8mb4 COLLATE utf8mb4_bin;
  SET SESSION time_zone = '+00:00', autocommit = 1, innodb_lock_wait_timeout = 3,
    sql_mode = 'STRICT_ALL_TABLES,ONLY_FULL_GROUP_BY,NO_ZERO_DATE,NO_ZERO_IN_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION'`;

// A Galera node first applies all that the cluster has committed, so no read or write is stale.
const WAIT_FOR_CLUSTER = 'SET SESSION wsrep_sync_wait = 7';

// Ids and keys are VARBINARY so that they compare exactly, but they hold text.
const binaryAsText: TypeCast = (field, next) =>
  field.type === 'VAR_STRING' ? field.string('utf8') : next();

class SnakeCaseColumns extends DefaultNamingStrategy {
  override columnName(propertyName: string, customName: string | undefined): string {
    return customName ?? snakeCase(propertyName);
  }
}

function createPool(options: PoolOptions): Pool {
  return mysql.createPool(options).on('connection', (connection) => {
    connection.query(SESSION_SETUP, (error) => {
      if (error) connection.destroy();
    });
    connection.query(WAIT_FOR_CLUSTER, (error) => {
      if (error && !isUnknownVariable(error)) connection.destroy();
    });
  });
}

export function dataSourceOptions({ database }: Settings, writer: Writer): DataSourceOptions {
  return {
    type: 'mysql',
    driver: { ...mysql, createPool },
    url: database.hosts[0].url,
    poolSize: database.poolSize,
    connectTimeout: 5_000,
    charset: 'utf8mb4_bin',
    timezone: 'Z',
    bigNumberStrings: false,
    trace: false,
    // A whole transaction travels as one packet; see Database.
    multipleStatements: true,
    extra: {
      ...securityOptions(database),
      stream: ({ config }: { config: PoolOptions }) => {
        // The driver checks the server's certificate against this connection's `host`.
        config.host = writer.host.host;
        return writer.openSocket();
      },
      decimalNumbers: true,
      typeCast: binaryAsText,
    },
    namingStrategy: new SnakeCaseColumns(),
  };
}

/** Refuses a server that could let a payment start, and then reject or lose its outcome. */
export async function openDataSource(options: DataSourceOptions): Promise<DataSource> {
  const dataSource = new DataSource(options);
  try {
    await dataSource.initialize();
    const rows = await dataSource.query<VariableRow[]>(
      "SHOW VARIABLES WHERE Variable_name IN ('max_allowed_packet', 'version', 'wsrep_on')",
    );
    const variables = variablesOf(rows);
    const problem =
      packetLimitProblem(Number(variables.max_allowed_packet)) ?? galeraProblem(variables);
    if (problem) throw new Error(problem);
    return dataSource;
  } catch (error) {
    if (dataSource.isInitialized) await dataSource.destroy();
    throw withTlsAdvice(error);
  }
}
