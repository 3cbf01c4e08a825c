import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Settings } from '#core';
import { JsonPoster } from '#events';
import type { Link, Message } from '../messages/message.js';

/** Slack asks for no more, and may split a longer text into several messages. */
const MAX_TEXT_LENGTH = 4_000;
const MAX_LINE_LENGTH = 400;

/** Its message holds no part of the URL. */
export class NotSentError extends Error {
  constructor(
    reason: string,
    readonly retryAfterMs?: number,
  ) {
    super(`NOTIFY_URL did not take a message: ${reason}`);
  }
}

/** Posts in the form of Slack's incoming webhooks. */
@Injectable()
export class SlackWebhook implements OnModuleDestroy {
  private readonly poster: JsonPoster;

  constructor(private readonly settings: Settings) {
    this.poster = new JsonPoster(settings.webhookDeadlineMs);
  }

  async send(url: string, message: Message): Promise<void> {
    const body = { text: this.textOf(message), mrkdwn: false, unfurl_links: false };
    const failure = await this.poster.post(url, Buffer.from(JSON.stringify(body)));
    if (failure) throw new NotSentError(failure.code ?? failure.reason, failure.retryAfterMs);
  }

  onModuleDestroy(): Promise<void> {
    return this.poster.close();
  }

  private textOf({ account, lines }: Message): string {
    const addressOf = ({ page }: Link): string =>
      `${this.settings.publicUrl ?? ''}/console${page}?account=${encodeURIComponent(account)}`;
    const texts = lines.map((line) => (typeof line === 'string' ? plain(line) : addressOf(line)));
    // The headline and the last link stay.
    while (texts.length > 3 && texts.join('\n').length > MAX_TEXT_LENGTH) texts.splice(-3, 2, '…');
    return texts.join('\n');
  }
}

/** One short line, in which Slack finds no mention and no disguised link. */
function plain(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  const short = line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line;
  return short.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
