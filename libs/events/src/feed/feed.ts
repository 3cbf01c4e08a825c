import { Injectable } from '@nestjs/common';
import { CodedError, type Page, toPage } from '#core';
import { Database, type Table } from '#db';
import { MerchantEvent, UNPLACED } from '../outbox/event.entity.js';
import { type EventDto, toEventDto } from '../outbox/event.dto.js';
import { FeedPositions } from './feed-positions.js';

@Injectable()
export class Feed {
  private readonly events: Table<MerchantEvent>;

  constructor(
    database: Database,
    private readonly positions: FeedPositions,
  ) {
    this.events = database.table(MerchantEvent);
  }

  /** Oldest first. When `has_more` is false, the reader has every event committed before the call. */
  async read(tenantId: string, query: { after?: string; limit: number }): Promise<Page<EventDto>> {
    const from = query.after === undefined ? 0 : await this.positionOf(tenantId, query.after);
    if (from === undefined) {
      throw new CodedError('invalid_request', 'after must be the id of an event in this feed');
    }
    await this.positions.placeBatch(tenantId);
    const rows = await this.events.select(
      'FORCE INDEX (by_position) WHERE tenant_id = ? AND position > ? ORDER BY position LIMIT ?',
      [tenantId, from, query.limit + 1],
    );
    return toPage(rows, query.limit, toEventDto);
  }

  async positionOf(tenantId: string, eventId: string): Promise<number | undefined> {
    const event = await this.events.get(eventId);
    if (event?.tenantId !== tenantId) return undefined;
    if (event.position !== UNPLACED) return event.position;
    await this.positions.placeAll(tenantId);
    return (await this.events.get(eventId))?.position;
  }
}
