import { Ajv, type ValidateFunction } from 'ajv';
import contractSchema from '../../contracts-schema/contract.schema.json' with { type: 'json' };
import settingsSchema from '../../contracts-schema/das.schema.json' with { type: 'json' };
import endpointSchema from '../../contracts-schema/endpoint.schema.json' with { type: 'json' };
import operationSchema from '../../contracts-schema/operation.schema.json' with { type: 'json' };
import propertiesSchema from '../../contracts-schema/properties.schema.json' with { type: 'json' };
import publishSchema from '../../contracts-schema/publish.schema.json' with { type: 'json' };
import sourceSchema from '../../contracts-schema/source.schema.json' with { type: 'json' };
import specRefSchema from '../../contracts-schema/spec-ref.schema.json' with { type: 'json' };
import storeSchema from '../../contracts-schema/store.schema.json' with { type: 'json' };

// The build swaps this module for the code that ajv makes of it, which saves compiling at every start.
export const ajv: Ajv = new Ajv({
  allErrors: true,
  verbose: true,
  allowUnionTypes: true,
  code: { source: true, esm: true },
  schemas: [
    operationSchema,
    contractSchema,
    settingsSchema,
    propertiesSchema,
    publishSchema,
    sourceSchema,
    specRefSchema,
    storeSchema,
    endpointSchema,
  ],
});

export const SCHEMA_IDS = {
  settings: 'das.schema.json',
  source: 'source.schema.json',
  contract: 'contract.schema.json',
  contractProperties: 'properties.schema.json#/definitions/contract',
  columnProperties: 'properties.schema.json#/definitions/column',
};

export const settings: ValidateFunction = ajv.compile({ $ref: SCHEMA_IDS.settings });
export const source: ValidateFunction = ajv.compile({ $ref: SCHEMA_IDS.source });
export const contract: ValidateFunction = ajv.compile({ $ref: SCHEMA_IDS.contract });
export const contractProperties: ValidateFunction = ajv.compile({ $ref: SCHEMA_IDS.contractProperties });
export const columnProperties: ValidateFunction = ajv.compile({ $ref: SCHEMA_IDS.columnProperties });
