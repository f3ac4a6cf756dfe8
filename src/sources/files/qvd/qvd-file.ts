import { closeSync, openSync, readSync } from 'node:fs';
import { type DasError, failure } from '../../../model/problem.ts';
import type { DataFile } from '../format.ts';

/** A QVD is read in several places at once: its rows, and the symbols of each field. */
export class QvdFile {
  readonly name: string;
  readonly size: number;
  readonly #descriptor: number;

  constructor({ path, name, size }: DataFile) {
    this.name = name;
    this.size = size;
    this.#descriptor = openSync(path, 'r');
  }

  read(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    if (readSync(this.#descriptor, bytes, 0, length, position) < length) throw this.damaged('it ends too soon');
    return bytes;
  }

  damaged(cause: string): DasError {
    return failure('unreadable', `the QVD is cut off or damaged: ${cause}`, {
      place: this.name,
      help: 'copy or store it again',
    });
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

export async function withQvd<Result>(file: DataFile, work: (qvd: QvdFile) => Promise<Result>): Promise<Result> {
  const qvd = new QvdFile(file);
  try {
    return await work(qvd);
  } finally {
    qvd.close();
  }
}
