import type {Failure, FailureClass, Problem} from './generated/types.js';

type Details = Problem & {
  /** How a run recovers when a step throws this. By default it stops and says why. */
  readonly class?: FailureClass;
  /** The caller's input is at fault, which the command line reports with exit status 2. */
  readonly badInput?: boolean;
  readonly cause?: unknown;
};

/** An error that names its cause and the next step. The parts stay apart so each face can lay them out. */
export class HarnessError extends Error {
  readonly code: string;
  readonly next: string;
  readonly class: FailureClass;
  readonly badInput: boolean;

  constructor(details: Details) {
    super(details.message, {cause: details.cause});
    this.code = details.code;
    this.next = details.next;
    this.class = details.class ?? 'unrecoverable';
    this.badInput = details.badInput ?? false;
  }
}

export const badInput = (code: string, message: string, next: string): HarnessError =>
  new HarnessError({code, message, next, badInput: true});

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The machine is at fault, not the task: the disk is full, read-only or failing, or the database is. */
export const isSystemFault = (error: unknown): boolean =>
  /^(ENOSPC|EDQUOT|EROFS|EIO|EMFILE|ENFILE|ENOMEM|SQLITE_)/.test(errorCode(error) ?? '');

export function toFailure(error: unknown): Failure {
  if (error instanceof HarnessError) {
    return {class: error.class, code: error.code, message: error.message, next: error.next};
  }
  if (isSystemFault(error)) {
    const next =
      'Check that the disks under the harness home and the repository have room and can be written, then try again.';
    return {class: 'transient', code: 'storage-fault', message: messageOf(error), next};
  }
  const next = 'Try again with --verbose. If it repeats, report it with the end of service.log.';
  return {class: 'internal_error', code: 'internal-error', message: messageOf(error), next};
}

export function toProblem(error: unknown): Problem {
  const {code, message, next} = toFailure(error);
  return {code, message, next};
}
