/** A page of the console, such as `/exceptions`. */
export interface Link {
  page: string;
}

export interface Message {
  account: string;
  /** Plain text. The last is a link. */
  lines: (string | Link)[];
  /** One for each fact in it, stored once it is sent. */
  notificationIds: string[];
}

/** A kind or a status, for people to read. */
export function words(name: string): string {
  return name.replaceAll('_', ' ');
}
