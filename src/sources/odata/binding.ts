import type { Column, Contract } from '../../model/contract.ts';
import { matchFields } from '../../model/fields.ts';
import { didYouMean } from '../../model/names.ts';
import { columnsRead } from '../../model/nested.ts';
import { failure } from '../../model/problem.ts';
import type { Entity } from './metadata/entity-set.ts';
import type { Property } from './metadata/property.ts';

/** A contract's columns, matched with the properties that `$metadata` declares. */
export class Binding {
  readonly expand: string[];
  readonly #contract: Contract;
  readonly #entity: Entity;
  readonly #properties: (Property | undefined)[];

  constructor(contract: Contract, entity: Entity) {
    const { properties } = entity;
    const names = properties.map(({ name }) => name);
    this.expand = [contract.specRef.expand ?? []].flat();
    this.#contract = { ...contract, columns: columnsRead(contract) };
    this.#entity = entity;
    this.#properties = matchFields(this.#contract.columns, names, false).map(([field]) =>
      properties.find(({ name }) => name === field),
    );
  }

  /** For a key or a cursor, which an incremental read must name. */
  require(column: Column): Property {
    const property = this.#propertyOf(column);
    if (property) return property;
    const names = this.#entity.properties.map(({ name }) => name);
    throw failure('missingField', `the service has no property ${column.fields[0]}, which an incremental read needs`, {
      place: column.place,
      help: `if it was renamed, add the new name to das.aliases; ${didYouMean(column.fields[0], names)}`,
    });
  }

  /** The service's own key, unless the contract has added to it, which says that it is not unique. */
  get pagingKey(): Property[] {
    const { key } = this.#entity;
    const wider = this.#contract.key.flatMap((column) => this.#propertyOf(column) ?? []);
    const isWhole = wider.length === this.#contract.key.length;
    return isWhole && key.every((part) => wider.includes(part)) ? [...new Set([...key, ...wider])] : key;
  }

  /** What `das.land: contract` needs. Undefined where a column reads what `$select` cannot simply name. */
  get selection(): string[] | undefined {
    const { land, columns } = this.#contract;
    if (land !== 'contract') return undefined;
    const expanded = this.expand.flatMap(navigationsIn);
    const others = columns.filter((column) => !this.#propertyOf(column) && !column.fields[0].includes('@'));
    if (matchFields(others, expanded, false).some((found) => found.length === 0)) return undefined;
    const own = [...this.pagingKey, ...this.#properties].flatMap((property) => property?.name ?? []);
    return [...new Set([...own, ...expanded])];
  }

  #propertyOf(column: Column): Property | undefined {
    return this.#properties[this.#contract.columns.indexOf(column)];
  }
}

/** `Lines($expand=Item,Tax),Buyer/Address` expands `Lines` and `Buyer`. */
function navigationsIn(expand: string): string[] {
  let depth = 0;
  const outer = expand.replace(/'[^']*'|./gs, (piece) => {
    depth += Number(piece === '(') - Number(piece === ')');
    return depth > 0 || piece === ')' ? '' : piece;
  });
  return outer.split(',').map((item) => item.replace(/\/.*/s, '').trim());
}
