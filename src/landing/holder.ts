import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { fingerprint } from '../model/fingerprint.ts';
import { systemCode } from '../model/problem.ts';

/** The process that holds a lease. */
export interface Holder {
  host: string;
  pid: number;
  /** Shared by just those processes that see the same PIDs. Only Linux tells; a host's name is not enough. */
  pidSpace?: string;
}

const [BOOT, PIDS] = ['/proc/sys/kernel/random/boot_id', '/proc/self/ns/pid'];

export function thisProcess(): Holder {
  const host = hostname();
  const isTold = existsSync(BOOT) && existsSync(PIDS);
  const pidSpace = isTold ? fingerprint([host, readFileSync(BOOT, 'utf8'), readlinkSync(PIDS)]) : undefined;
  return { host, pid: process.pid, pidSpace };
}

/** True only where that is certain. It spares the run after a kill from waiting for the lease to lapse. */
export function hasEnded({ pid, pidSpace }: Holder): boolean {
  if (pidSpace === undefined || pidSpace !== thisProcess().pidSpace) return false;
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return systemCode(error) === 'ESRCH';
  }
}
