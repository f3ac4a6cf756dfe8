"""Works on Delta tables with delta-rs: a line of JSON in, with a command and its arguments, and a line of JSON out."""

import base64
import decimal
import json
import os
import sys

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable, QueryBuilder, TableFeatures, write_deltalake


def as_text(value):
    if isinstance(value, dict):
        return {name: as_text(member) for name, member in value.items()}
    if isinstance(value, list):
        return [as_text(item) for item in value]
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    return value if value is None or isinstance(value, bool) else str(value)


def sql_on(table):
    builder = QueryBuilder().register("t", table)
    return lambda sql: pa.table(builder.execute(sql).read_all())


def read(path, version=None, storage=None):
    return as_text(sql_on(DeltaTable(path, version=version, storage_options=storage))("SELECT * FROM t").to_pylist())


def describe(path):
    table = DeltaTable(path)
    types = {field["name"]: field["type"] for field in json.loads(table.schema().to_json())["fields"]}
    return {"version": table.version(), "load": table.transaction_version("das.load"), "types": types}


def missed(path):
    """The values that a filter does not find, by either of the two readers that skip files."""
    table = DeltaTable(path)
    dataset, run = table.to_pyarrow_dataset(), sql_on(table)
    rows = dataset.to_table()
    misses = []
    for field in rows.schema:
        if pa.types.is_nested(field.type):
            continue
        # DataFusion takes a dot in a filter's column for a path.
        has_sql = not (pa.types.is_binary(field.type) or pa.types.is_floating(field.type) or "." in field.name)
        kind = has_sql and run(f'SELECT arrow_typeof("{field.name}") FROM t')[0][0].as_py()
        for value in rows[field.name].unique():
            if value.as_py() != value.as_py():
                continue
            found = pc.field(field.name) == value if value.is_valid else pc.field(field.name).is_null()
            counts = [dataset.to_table(filter=found).num_rows]
            if has_sql and value.is_valid:
                text = str(as_text(value.as_py())).replace("'", "''")
                counts.append(run(f"""SELECT 1 FROM t WHERE "{field.name}" = arrow_cast('{text}', '{kind}')""").num_rows)
            if 0 in counts:
                misses.append([field.name, as_text(value.as_py()), counts])
    return misses


def maintain(path):
    """Compacts the table, and leaves nothing of it but a checkpoint and the new file."""
    properties = {"delta.logRetentionDuration": "interval 0 seconds", "delta.checkpointInterval": "2"}
    DeltaTable(path).alter.set_table_properties(properties)
    removed = DeltaTable(path).optimize.compact()["numFilesRemoved"]
    DeltaTable(path).vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False)
    DeltaTable(path).create_checkpoint()
    DeltaTable(path).cleanup_metadata()
    return removed


def append(path, rows, **options):
    write_deltalake(path, pa.Table.from_pylist(rows), mode="append", **options)


def retype(path, column):
    """As after a round trip through a data frame, with the log cleaned since."""
    rows = DeltaTable(path).to_pyarrow_table()
    columns = {name: rows[name].cast(pa.float32()) if name == column else rows[name] for name in rows.column_names}
    write_deltalake(path, pa.table(columns), mode="overwrite", schema_mode="overwrite")
    maintain(path)


COMMANDS = {
    "read": read,
    "describe": describe,
    "missed": missed,
    "maintain": maintain,
    "append": append,
    "retype": retype,
    "update": lambda path, **values: DeltaTable(path).update(values) and None,
    "restore": lambda path, version: DeltaTable(path).restore(version) and None,
    "constrain": lambda path, check: DeltaTable(path).alter.add_constraint({"rule": check}),
    "enable": lambda path, feature: DeltaTable(path).alter.add_feature(
        getattr(TableFeatures, feature), allow_protocol_versions_increase=True
    ),
}

for line in sys.stdin:
    command, path, arguments = json.loads(line)
    try:
        answer = {"result": COMMANDS[command](path, **arguments)}
    except Exception as error:
        answer = {"error": f"{type(error).__name__}: {error}"[:500]}
    print(json.dumps(answer), flush=True)
# pyarrow's threads can hang an orderly exit.
os._exit(0)
