import type { Layout } from '../../delimited/line-writer.ts';
import { planField, type Transcoding, transcode } from '../../delimited/transcode.ts';
import type { FileFormat } from '../format.ts';
import { Asides, skippedNotices } from '../grid/asides.ts';
import { openCsv } from './open-csv.ts';
import { suspects } from './suspects.ts';
import { ENCODING_HELP, textChunks } from './text-chunks.ts';

const COMMA = 44;

export const format: FileFormat = {
  async tables(file) {
    const describe = async (resource: string) => {
      const { describeGrid } = await import('../grid/describe-grid.ts');
      const chunks = textChunks(file);
      const { grid, shape } = await openCsv(file, chunks).finally(() => chunks.return(undefined));
      return describeGrid(grid, resource, shape.delimiter !== COMMA);
    };
    return [{ pins: {}, describe }];
  },

  async read(file, emit) {
    let progress = 0;
    const chunks = textChunks(file, (share) => (progress = share));
    try {
      const { grid, table, shape, headerBytes, firstLine, firstBytes } = await openCsv(file, chunks);
      const { fields } = shape;
      const fates = file.fates(fields, true);
      const asides = new Asides(grid, table, fields.length);
      const isSuspect = suspects(shape.quote, asides.anchors);
      const layout: Layout = {
        ...shape,
        fields: fields.map((field, index) => planField(field, fates[index])),
        origin: 'file',
        header: fields.length > 1 && headerBytes.length > 0 ? withoutLineEnd(headerBytes) : undefined,
        context: file.contextOf(),
        isUnusual: (input, starts, line) => asides.leavesOut(line) || (!asides.isAudited && isSuspect(input, starts)),
      };
      const leavesOut: Transcoding['leavesOut'] = (cells, line) =>
        asides.needsAudit({ cells, line }) ? asides.audit().then(() => asides.leavesOut(line)) : asides.leavesOut(line);
      async function* body() {
        yield firstBytes;
        yield* chunks;
      }
      const job = { layout, firstPosition: firstLine, place: grid.place, encodingHelp: ENCODING_HELP, leavesOut };
      await transcode(body(), job, (batch) => emit({ ...batch, progress }));
      const landed = fields.filter((_, index) => fates[index] !== 'drop');
      return { fields: landed, encoding: 'text', positions: 'line', notices: skippedNotices(asides.skipped) };
    } finally {
      await chunks.return(undefined);
    }
  },
};

function withoutLineEnd(line: Buffer): Buffer {
  return Buffer.from(line.toString().replace(/[\r\n]+$/, ''));
}
