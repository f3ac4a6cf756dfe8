apiVersion: v3.1.0
kind: DataContract
id: shop.orders
name: orders
version: 1.0.0
status: active
schema:
  - name: orders
    physicalName: orders
    physicalType: file
    properties:
      - name: order_id
        physicalName: Order ID
        logicalType: integer
        physicalType: bigint
        required: true
        primaryKey: true
      - name: customer_no
        physicalName: Customer No
        logicalType: string
        physicalType: varchar
      - name: status
        physicalName: Status
        logicalType: string
        physicalType: varchar
      - name: amount
        physicalName: Amount
        logicalType: number
        physicalType: decimal(18,2)
      - name: ordered_on
        physicalName: Ordered On
        logicalType: date
        physicalType: date
customProperties:
  - property: das.spec_ref
    value:
      path: orders.csv
