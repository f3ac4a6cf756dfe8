import type { ValidateFunction } from 'ajv';
import schema from '../../contracts-schema/properties.schema.json' with { type: 'json' };
import type { Endpoint } from '../model/endpoint.ts';
import { keepSpellings } from './service-values.ts';
import type { Path, YamlFile } from './yaml-file.ts';

const NAMES = Object.keys({ ...schema.definitions.contract.properties, ...schema.definitions.column.properties });

export interface HasProperties {
  customProperties?: { property: string; value?: unknown }[];
}

/** The `das.*` entries of ODCS `customProperties` lists. Other tools' entries are left alone. */
export class DasProperties {
  readonly valid: boolean;
  readonly #file: YamlFile;
  readonly #entries = new Map<string, { path: Path; value: unknown }>();

  constructor(file: YamlFile, validate: ValidateFunction, ...owners: [Path, HasProperties][]) {
    this.#file = file;
    for (const [ownerPath, owner] of owners) {
      owner.customProperties?.forEach(({ property, value }, index) => {
        // Another tool may own `format`, but not `on_error` or `dsa.format`.
        const name = property.replace(/^[das]{2,4}[.-]/i, '');
        const isSlip = NAMES.includes(`das.${name}`) && (name !== property || name.includes('_'));
        if (!/^das[._]/i.test(property) && !isSlip) return;
        const path = [...ownerPath, 'customProperties', index, 'value'];
        if (this.#entries.has(property)) file.report(path, `${property} is set twice`);
        this.#entries.set(property, { path, value: value ?? null });
      });
    }
    const values = Object.fromEntries([...this.#entries].map(([name, { value }]) => [name, value]));
    this.valid = file.conforms(validate, values, ([name = '', ...rest]) =>
      rest.length ? [...this.path(String(name)), ...rest] : this.path(String(name)).slice(0, -1),
    );
    const endpoint = this.get<Endpoint>('das.endpoint');
    for (const key of ['params', 'sweep_params'] as const)
      keepSpellings(file, [...this.path('das.endpoint'), key], endpoint?.[key]);
  }

  path(name: string): Path {
    return this.#entries.get(name)?.path ?? [];
  }

  /** The schema has vouched for the type. */
  get<Value>(name: string): Value | undefined {
    return this.valid ? (this.#entries.get(name)?.value as Value | undefined) : undefined;
  }

  text(name: string): string | undefined {
    return this.list(name)[0];
  }

  /** One value or several, each as it was typed. */
  list(name: string): string[] {
    const value = this.get(name) ?? [];
    if (!Array.isArray(value)) return [this.#file.spelling(this.path(name), value)];
    return value.map((item, index) => this.#file.spelling([...this.path(name), index], item));
  }

  report(name: string, message: string, help?: string): void {
    this.#file.report(this.path(name), message, help);
  }
}
