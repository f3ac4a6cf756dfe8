const BLOCK_STRINGS = 1024;

/** A workbook's shared strings, joined in blocks: millions of single ones would take four times the memory. */
export class StringTable {
  readonly #blocks: { text: string; ends: Uint32Array }[] = [];
  #open: string[] = [];

  get length(): number {
    return this.#blocks.length * BLOCK_STRINGS + this.#open.length;
  }

  push(text: string): void {
    if (this.#open.push(text) < BLOCK_STRINGS) return;
    const ends = new Uint32Array(BLOCK_STRINGS + 1);
    this.#open.forEach(({ length }, index) => {
      ends[index + 1] = (ends[index] ?? 0) + length;
    });
    this.#blocks.push({ text: this.#open.join(''), ends });
    this.#open = [];
  }

  get(index: number): string | undefined {
    if (!Number.isInteger(index) || index < 0 || index >= this.length) return undefined;
    const block = this.#blocks[Math.floor(index / BLOCK_STRINGS)];
    const at = index % BLOCK_STRINGS;
    return block ? block.text.slice(block.ends[at], block.ends[at + 1]) : this.#open[at];
  }
}
