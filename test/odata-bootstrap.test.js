import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { edmx, ordersMetadata } from './support/odata-service.js';
import { project } from './support/project.js';

/** Bootstraps a saved `$metadata`, from a source whose address and login are not even set. */
async function offline(metadata) {
  const shop = project({ url: 'https://erp.invalid/svc', type: 'odata', auth: 'basic' });
  shop.write('saved.xml', metadata);
  const results = await shop.bootstrap({ spec: shop.path('saved.xml') });
  const schema = (name) => parse(shop.read(`contracts/shop/${name}.odcs.yaml`)).schema[0];
  const types = (name) =>
    schema(name).properties.map(({ physicalName, physicalType }) => `${physicalName} ${physicalType}`);
  return { ...shop, results, schema, types };
}

const KEY = '<Key><PropertyRef Name="Id"/></Key><Property Name="Id" Type="Edm.Int32" Nullable="false"/>';

test('facets decide the types, and only the key is required', async () => {
  const cases = {
    Id: ['DateTimeOffset Precision="7"', 'varchar'],
    Fixed: ['Decimal Precision="12" Scale="2" Nullable="false"', 'decimal(12,2)'],
    Whole: ['Decimal Precision="9"', 'decimal(9,0)'],
    Scaled: ['Decimal Scale="4"', 'decimal(38,4)'],
    Variable: ['Decimal Precision="23" Scale="variable"', 'decimal(38,20)'],
    Floating: ['Decimal Precision="16" Scale="floating"', 'decimal(38,20)'],
    Huge: ['Decimal Precision="60" Scale="5"', 'decimal(38,5)'],
    Long: ['String MaxLength="Max"', 'varchar'],
    Money: ['Shop.Money', 'decimal(10,3)'],
    Milliseconds: ['DateTimeOffset Precision="3"', 'timestamptz'],
  };
  const { schema, types } = await offline(
    ordersMetadata({
      properties: {
        ...Object.fromEntries(Object.entries(cases).map(([name, [type]]) => [name, type])),
        Photo: 'Stream',
      },
      extra: '<TypeDefinition Name="Money" UnderlyingType="Edm.Decimal" Precision="10" Scale="3"/>',
    }),
  );
  expect(types('orders')).toEqual(Object.entries(cases).map(([name, [, type]]) => `${name} ${type}`));
  const marked = schema('orders').properties.filter(({ required, customProperties }) => required || customProperties);
  expect(marked).toMatchObject([{ name: 'id', required: true }]);
});

test('types inherit across aliased schemas, with their annotations and derived types', async () => {
  const { schema, types, read } = await offline(
    edmx(`<Schema Namespace="Org.Base" Alias="b">
        <EntityType Name="Thing" Abstract="true">${KEY}<Property Name="LastChangeDateTime" Type="Edm.DateTimeOffset"/></EntityType>
        <EnumType Name="Color"><Member Name="Red"/><Member Name="Green"/></EnumType></Schema>
      <Schema Namespace="Org.Fleet" Alias="f">
        <EntityType Name="Vehicle" BaseType="b.Thing">
          <Property Name="Color" Type="b.Color"><Annotation Term="Core.Description"><String>Paint &amp; foil</String></Annotation></Property></EntityType>
        <EntityType Name="Truck" BaseType="f.Vehicle"><Property Name="Axles" Type="Edm.Int16"/><Property Name="Size" Type="Edm.Int32"/></EntityType>
        <EntityType Name="Bike" BaseType="Org.Fleet.Vehicle"><Property Name="Size" Type="Edm.String"/></EntityType>
        <EntityContainer Name="All"><EntitySet Name="Vehicles" EntityType="f.Vehicle"/></EntityContainer>
        <Annotations Target="b.Thing/Id"><Annotation Term="SAP__common.Label" String="Number"/></Annotations>
        <Annotations Target="f.Vehicle/Color"><Annotation Term="Common.Label" String="{i18n>Color}"/></Annotations>
        <Annotations Target="f.All/Vehicles"><Annotation Term="Core.Description" String="All that rolls"/></Annotations></Schema>`),
  );
  expect(types('vehicles')).toEqual([
    'Id integer',
    'LastChangeDateTime timestamptz',
    'Color varchar',
    '@odata.type varchar',
    'Axles smallint',
    'Size varchar',
  ]);
  const { description, properties } = schema('vehicles');
  expect(description).toBe('All that rolls');
  expect(properties[0]).toMatchObject({ primaryKey: true, businessName: 'Number' });
  expect([properties[2].businessName, properties[2].description]).toEqual([undefined, 'Paint & foil']);
  expect(properties[4].customProperties).toEqual([{ property: 'das.sparse', value: true }]);
  expect(read('contracts/shop/vehicles.odcs.yaml')).toMatch(/Color: Red, Green.*value: last_change_date_time/s);
});

test('a bad entity fails alone', async () => {
  const types = {
    Good: `>${KEY}`,
    Orphan: ` BaseType="Elsewhere.Base">`,
    Loop: ` BaseType="S.Loop">`,
    Untyped: `>${KEY}<Property Name="A"/>`,
    Keyless: '><Key><PropertyRef Name="Gone"/></Key><Property Name="A" Type="Elsewhere.Code"/>',
  };
  const declared = Object.entries(types).map(([name, rest]) => `<EntityType Name="${name}"${rest}</EntityType>`);
  const sets = ['Missing', ...Object.keys(types)].map((name) => `<EntitySet Name="${name}" EntityType="S.${name}"/>`);
  const { results } = await offline(
    edmx(
      `<Schema Namespace="S">${declared.join('')}<EntityContainer Name="C">${sets.join('')}</EntityContainer></Schema>`,
    ),
  );
  expect(results.map(({ key, problems }) => problems[0]?.message ?? key)).toEqual([
    'Missing: $metadata does not define the entity type S.Missing',
    ['Id'],
    'Orphan: $metadata does not define Elsewhere.Base, the base of S.Orphan',
    'Loop: in $metadata, the bases of S.Loop never end',
    'Untyped: in $metadata, a property of S.Untyped has no type',
    [],
  ]);
});

describe('a saved $metadata', () => {
  const metadata = ordersMetadata({ properties: { Id: 'Int32', Größe: 'String' } });

  test.each([
    ['utf8', '\uFEFF'],
    ['utf16le', '\uFEFF<?xml version="1.0" encoding="utf-8"?>'],
    ['latin1', '<?xml version="1.0" encoding="iso-8859-1"?>'],
  ])('may be in %s', async (encoding, start) => {
    const { types } = await offline(Buffer.from(start + metadata, encoding));
    expect(types('orders')).toEqual(['Id integer', 'Größe varchar']);
  });

  test.each([
    ['a login page', '<html><body>Sign in</body></html>', /it starts with <html>/],
    ['JSON', '{"$Version":"4.0"}', /not OData \$metadata in XML: line 1/],
    ['cut off', metadata.slice(0, -30), /line \d: Unclosed root tag/],
    ['empty', '', /holds no element/],
    ['not UTF-8', Buffer.from(metadata, 'latin1'), /encod/],
    ['nested without end', '<a>'.repeat(1000), /nested over 200 deep/],
    ['using an entity', '<!DOCTYPE a [<!ENTITY e SYSTEM "das.yaml">]><Edmx>&e;</Edmx>', /Invalid character entity/],
  ])('is refused where it is %s', (_, text, message) => expect(offline(text)).rejects.toThrow(message));
});
