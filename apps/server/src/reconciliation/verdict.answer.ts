import { type Verdict as VerdictView, VERDICT_STATUSES } from '#books';
import {
  BooleanMember,
  ChoiceMember,
  IntegerMember,
  RecordMember,
  TextMember,
} from '../openapi/members.js';

export class Verdict implements VerdictView {
  @ChoiceMember(VERDICT_STATUSES, {
    description: 'As of now. `clean` means that everything was seen and nothing is open.',
  })
  status!: VerdictView['status'];

  @BooleanMember({ description: 'More rows may follow, so it does not count toward a close.' })
  so_far!: boolean;

  @RecordMember('integer', { description: 'Open exceptions by kind, whichever run found them.' })
  differences!: VerdictView['differences'];

  @IntegerMember({ description: 'Differences that finance has accepted.' }) accepted!: number;
  @TextMember({ example: 'Clean: 1 accepted difference.' }) summary!: string;
}
