import { Injectable } from '@nestjs/common';
import { KeyedMutex } from '#core';
import { Database } from '#db';
import { UNPLACED } from '../outbox/event.entity.js';

/** More than the largest page, so that one batch is enough for any reader. */
const BATCH_SIZE = 500;

interface Unplaced {
  writeOrder: number;
  lastPosition: number | null;
}

/**
 * Gives committed events their `position` in a tenant's feed. With a number taken at the insert, a
 * slow commit could appear before a reader's cursor and be skipped. Events are placed only when a
 * reader or an endpoint needs them, so a tenant with neither causes no writes.
 */
@Injectable()
export class FeedPositions {
  private readonly mutex = new KeyedMutex();

  constructor(private readonly database: Database) {}

  /** Places every event that has committed so far, and gives the feed's last position. */
  async placeAll(tenantId: string): Promise<number> {
    while ((await this.placeBatch(tenantId)) === BATCH_SIZE);
    const [feed] = await this.database.query<{ lastPosition: number }>(
      'SELECT last_position lastPosition FROM event_feeds WHERE tenant_id = ?',
      [tenantId],
    );
    return feed?.lastPosition ?? 0;
  }

  /** Places the oldest waiting events and gives their number. */
  placeBatch(tenantId: string): Promise<number> {
    return this.mutex.run(tenantId, async () => {
      for (;;) {
        const batch = await this.oldestUnplaced(tenantId);
        const [first] = batch;
        if (!first) return 0;
        if (first.lastPosition === null) await this.openFeed(tenantId);
        else if (await this.append(tenantId, first.lastPosition, batch)) return batch.length;
      }
    });
  }

  // A payment's next event is written only after its last has committed, so write order is also the
  // payment's order, whatever the replicas' clocks say.
  private oldestUnplaced(tenantId: string): Promise<Unplaced[]> {
    return this.database.query<Unplaced>(
      `SELECT write_order writeOrder,
         (SELECT last_position FROM event_feeds WHERE tenant_id = ?) lastPosition
       FROM events FORCE INDEX (by_position)
       WHERE tenant_id = ? AND position = ${UNPLACED} ORDER BY write_order LIMIT ${BATCH_SIZE}`,
      [tenantId, tenantId],
    );
  }

  private async openFeed(tenantId: string): Promise<void> {
    await this.database.execute(
      `INSERT INTO event_feeds (tenant_id, last_position) VALUES (?, 0)
       ON DUPLICATE KEY UPDATE tenant_id = tenant_id`,
      [tenantId],
    );
  }

  // One statement, so a frozen replica holds no lock. It does nothing if another replica has moved
  // the feed since the batch was read.
  private async append(
    tenantId: string,
    lastPosition: number,
    batch: Unplaced[],
  ): Promise<boolean> {
    const rows = batch.map(({ writeOrder }) => writeOrder);
    const matched = await this.database.execute(
      `UPDATE event_feeds feed STRAIGHT_JOIN events event FORCE INDEX (PRIMARY)
       SET feed.last_position = ?, event.position = ? + FIELD(event.write_order, ?)
       WHERE feed.tenant_id = ? AND feed.last_position = ? AND event.write_order IN (?)`,
      [lastPosition + rows.length, lastPosition, rows, tenantId, lastPosition, rows],
    );
    return matched > 0;
  }
}
