import { folderName } from '../../model/folder-name.ts';
import type { TableName } from '../../model/warehouse.ts';
import type { Site } from './format/site.ts';
import { LakeResource, OWNER, type Owner } from './resource.ts';
import { DeltaTable } from './table.ts';

export const LEDGER = '_das';

export const nameOfFolder = (folder: string) =>
  folder.replace(/~([\da-f]{2})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

function once<Value>(known: Map<string, Value>, key: string, make: () => Value): Value {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as Value;
}

/** The tables in a store, each read once and only when it is asked for. */
export class Lake {
  readonly place: Omit<Site, 'folder'>;
  /** Those that were asked for. */
  readonly opened: DeltaTable[] = [];
  readonly #tables = new Map<string, Promise<DeltaTable>>();
  readonly #named = new Map<string, Promise<DeltaTable>>();
  readonly #folders = new Map<string, Promise<string[]>>();
  readonly #resources = new Map<string, Promise<LakeResource>>();

  constructor(place: Omit<Site, 'folder'>) {
    this.place = place;
  }

  folders(folder: string): Promise<string[]> {
    return once(this.#folders, folder, () => this.place.store.folders(folder));
  }

  /** A table that belongs to a resource does not count until that resource is read. */
  at(folder: string): Promise<DeltaTable> {
    return once(this.#tables, folder, async () => {
      const table = await DeltaTable.open({ ...this.place, folder });
      if (table.property(OWNER)) table.settle(undefined);
      this.opened.push(table);
      return table;
    });
  }

  /** As in DuckDB, the case of a name does not matter. */
  find({ schema, table }: TableName): Promise<DeltaTable> {
    const [above, name] = [folderName(schema), folderName(table)];
    return once(this.#named, `${above}/${name}`.toLowerCase(), async () => {
      const spelled = async (wanted: string, folder: string) =>
        (await this.folders(folder)).find((other) => other.toLowerCase() === wanted.toLowerCase()) ?? wanted;
      const folder = await spelled(above, '');
      return this.at(`${folder}/${await spelled(name, folder)}`);
    });
  }

  /** The table as it counts, whether it exists or not. */
  async table(name: TableName): Promise<DeltaTable> {
    const table = await this.find(name);
    const owner = table.property(OWNER);
    if (owner) await this.resource(JSON.parse(owner), table);
    return table;
  }

  /** `known` is a table that may be the resource's. */
  resource({ source, resource }: Owner, known?: DeltaTable): Promise<LakeResource> {
    return once(this.#resources, `${source}/${resource}`, () => LakeResource.open(this, { source, resource }, known));
  }

  async owners(): Promise<Owner[]> {
    const owners = [];
    for (const source of await this.folders(LEDGER)) {
      for (const resource of await this.folders(`${LEDGER}/${source}`))
        owners.push({ source: nameOfFolder(source), resource: nameOfFolder(resource) });
    }
    return owners;
  }
}
