apiVersion: v3.1.0
kind: DataContract
id: shop.customers
name: customers
version: 1.0.0
status: active
schema:
  - name: customers
    physicalName: customers
    physicalType: file
    properties:
      - name: customer_no
        physicalName: Customer No
        logicalType: string
        physicalType: varchar
        required: true
        primaryKey: true
      - name: segment
        physicalName: Segment
        logicalType: string
        physicalType: varchar
      - name: postcode
        physicalName: Postcode
        logicalType: string
        physicalType: varchar
      - name: country
        physicalName: Country
        logicalType: string
        physicalType: varchar
customProperties:
  - property: das.spec_ref
    value:
      path: customers*.csv
