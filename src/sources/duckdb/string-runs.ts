import type { DuckDBDataChunk } from '@duckdb/node-api';
import bindings from '@duckdb/node-bindings';

/** The C API's `duckdb_string_t`: a length, a prefix of four bytes, and a pointer. */
const [ENTRY_BYTES, POINTER_OFFSET] = [16, 8];

/**
 * The bytes of a chunk's first column, whose strings must be longer than the twelve bytes that DuckDB keeps inline,
 * and not NULL. Strings that lie side by side in memory are fetched as one, which is ten times as fast as one by one.
 */
export function* stringRuns(chunk: DuckDBDataChunk, mostBytes: number): Generator<{ bytes: Uint8Array; rows: number }> {
  const count = chunk.rowCount;
  const data = bindings.vector_get_data(bindings.data_chunk_get_vector(chunk.chunk, 0), count * ENTRY_BYTES);
  const entries = new DataView(data.buffer, data.byteOffset, data.byteLength);
  const lengthOf = (row: number) => entries.getUint32(row * ENTRY_BYTES, true);
  const pointerOf = (row: number) => entries.getBigUint64(row * ENTRY_BYTES + POINTER_OFFSET, true);
  for (let row = 0; row < count; ) {
    const first = row;
    let length = 0;
    do length += lengthOf(row++);
    while (row < count && length < mostBytes && pointerOf(row) === pointerOf(first) + BigInt(length));
    const pointerAt = data.byteOffset + first * ENTRY_BYTES + POINTER_OFFSET;
    yield { bytes: bindings.get_data_from_pointer(data.buffer as ArrayBuffer, pointerAt, length), rows: row - first };
  }
}
