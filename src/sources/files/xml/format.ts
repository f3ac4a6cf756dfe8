import type { FileFormat } from '../format.ts';
import { readXml } from './read-xml.ts';

export const format: FileFormat = {
  tables: async (file, { xpath = file.pins.xpath }) => [
    {
      pins: xpath === undefined ? {} : { xpath },
      isReadBy: (specRef) => xpath === undefined || specRef.xpath === xpath,
      async describe() {
        const { describeXml } = await import('./describe-xml.ts');
        return describeXml({ ...file, pins: { ...file.pins, xpath } });
      },
    },
  ],
  describeTogether: async (files, { xpath = '' }) => (await import('./describe-xml.ts')).describeRecords(files, xpath),
  read: readXml,
};
