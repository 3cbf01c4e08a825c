import { applyDecorators, SetMetadata } from '@nestjs/common';
import { ApiExtraModels } from '@nestjs/swagger';
import type { ErrorCode } from '#core';
import type { Shape } from '../http/validation.js';

export const ANSWER = Symbol('answer');

/** JSON of a class, a page of them, text of a media type such as `text/csv`, or nothing. */
export type AnswerBody = Shape | { pageOf: Shape } | `${string}/${string}` | null;

export interface AnswerOptions {
  description?: string;
  /** A body that works as it stands, for "Try it out". */
  exampleRequest?: object;
  /** The route's own. Those that follow from its access, body, path and key are added. */
  errors?: ErrorCode[];
  /** What each successful status means, if the route has others than Nest's one. */
  statuses?: Record<number, string>;
}

export interface DescribedAnswer extends AnswerOptions {
  summary: string;
  body: AnswerBody;
}

/** Describes a route in the OpenAPI document. It does nothing to a request. */
export function Answers(
  summary: string,
  body: AnswerBody,
  options: AnswerOptions = {},
): MethodDecorator {
  const shapes = body === null || typeof body === 'string' ? [] : [shapeOf(body)];
  return applyDecorators(
    SetMetadata(ANSWER, { summary, body, ...options } satisfies DescribedAnswer),
    ApiExtraModels(...shapes),
  );
}

function shapeOf(body: Shape | { pageOf: Shape }): Shape {
  return 'pageOf' in body ? body.pageOf : body;
}
