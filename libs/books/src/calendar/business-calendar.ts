import { Injectable } from '@nestjs/common';
import { CodedError, Settings } from '#core';
import { Database } from '#db';
import { Calendar, isSameZone } from './calendar.js';

const DEFAULT_ZONE = 'UTC';

/**
 * The days and months that the books are kept in. The zone is pinned in the database, and a process
 * keeps the one that it started with, so that no piece of work sees two.
 */
@Injectable()
export class BusinessCalendar extends Calendar {
  constructor(
    private readonly settings: Settings,
    private readonly database: Database,
  ) {
    super(settings.businessTimezone ?? DEFAULT_ZONE);
  }

  async pinned(): Promise<string | undefined> {
    const sql = 'SELECT timezone FROM business_timezone';
    return (await this.database.query<{ timezone: string }>(sql))[0]?.timezone;
  }

  /** Switches to the pinned zone, if there is one. Call it before any work begins. */
  async load(): Promise<void> {
    const [pinned, configured] = [await this.pinned(), this.settings.businessTimezone];
    if (pinned && configured && !isSameZone(pinned, configured)) {
      throw new OtherZoneError(configured, pinned);
    }
    if (pinned) this.moveTo(pinned);
  }

  /** Pins this process's zone if none is pinned yet, and throws if another is. */
  async pin(): Promise<void> {
    if (await this.requireCurrent()) return;
    await this.database.execute(
      `INSERT INTO business_timezone (singleton, timezone) VALUES (1, ?)
       ON DUPLICATE KEY UPDATE singleton = singleton`,
      [this.zone],
    );
    // Another process may have been first.
    await this.requireCurrent();
  }

  /** Throws if another zone has been pinned since this process started. Gives the pinned one. */
  async requireCurrent(): Promise<string | undefined> {
    const pinned = await this.pinned();
    if (!pinned || isSameZone(pinned, this.zone)) return pinned;
    throw new CodedError(
      'timezone_changed',
      `The books are now kept in ${pinned}, and this process started in ${this.zone}. Restart it, with BUSINESS_TIMEZONE unset or set to ${pinned}.`,
    );
  }
}

export class OtherZoneError extends Error {
  constructor(configured: string, pinned: string) {
    super(
      `BUSINESS_TIMEZONE is ${configured}, but this database's books are kept in ${pinned}. Unset it, or change the zone of the open months with \`payonce timezone set ${configured}\`.`,
    );
  }
}
