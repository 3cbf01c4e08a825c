export interface Failure {
  /** The type of Stripe's error. Absent from our own failures, and from those that 0.1.0 stored. */
  type?: string;
  code: string;
  decline_code: string | null;
  message: string;
}
