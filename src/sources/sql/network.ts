import { systemCode } from '../../model/problem.ts';

const FAULTS = /^(ECONN(RESET|REFUSED|ABORTED)|EPIPE|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|ENETRESET|EAI_AGAIN)$/;

/** Whether the operating system says that the link failed. Every engine counts these as transient. */
export function isNetworkFault(error: unknown): boolean {
  return FAULTS.test(systemCode(error) ?? '');
}
