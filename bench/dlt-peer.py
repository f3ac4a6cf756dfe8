"""Loads the bench's orders with dlt, in the current folder: python dlt-peer.py <scd2|two-steps> <file> <types>."""

import hashlib
import json
import os
import resource
import sys

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"

import dlt
import pyarrow
import pyarrow.csv

way, path, types = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])

ARROW_TYPES = {
    "bigint": pyarrow.int64(),
    "integer": pyarrow.int32(),
    "varchar": pyarrow.string(),
    "decimal(12,2)": pyarrow.decimal128(12, 2),
    "double precision": pyarrow.float64(),
    "boolean": pyarrow.bool_(),
    "date": pyarrow.date32(),
    "timestamp": pyarrow.timestamp("us"),
}
DLT_TYPES = {
    "bigint": "bigint",
    "integer": "bigint",
    "varchar": "text",
    "decimal(12,2)": "decimal",
    "double precision": "double",
    "boolean": "bool",
    "date": "date",
    "timestamp": "timestamp",
}


def pipeline(name, destination):
    return dlt.pipeline(name, pipelines_dir="pipelines", destination=destination, dataset_name="shop")


def read_csv(arrow_type):
    options = pyarrow.csv.ConvertOptions(
        column_types={name: arrow_type(kind) for name, kind in types.items()}, strings_can_be_null=True
    )
    return pyarrow.csv.read_csv(path, convert_options=options)


def scd2():
    """dlt's fastest way to a table with history, as its docs give it. It keeps no landing zone."""
    from dlt.sources.helpers.transform import add_row_hash_to_table

    disposition = {"disposition": "merge", "strategy": "scd2", "row_version_column_name": "row_hash"}
    orders = dlt.resource([read_csv(ARROW_TYPES.get)], name="orders", write_disposition=disposition)
    warehouse = pipeline("scd2", dlt.destinations.duckdb("dlt.duckdb"))
    warehouse.run(orders.add_map(add_row_hash_to_table("row_hash")), loader_file_format="parquet")
    return warehouse


def two_steps():
    """Raw records to gzipped JSONL, and from there the rows with a new hash to typed columns."""
    from dlt.sources.filesystem import filesystem, read_jsonl

    batches = read_csv(lambda _: pyarrow.string()).to_batches(max_chunksize=10_000)
    records = ([{"_data": row} for row in batch.to_pylist()] for batch in batches)
    landing = pipeline("land", dlt.destinations.filesystem(os.path.abspath("landing")))
    raw = dlt.resource(records, name="orders", columns={"_data": {"data_type": "json"}})
    (load,) = landing.run(raw, loader_file_format="jsonl").loads_ids

    warehouse = pipeline("promote", dlt.destinations.duckdb("dlt.duckdb"))
    latest = {}
    if not warehouse.first_run:
        with warehouse.sql_client() as client:
            latest = dict(client.execute_sql("SELECT id::VARCHAR, arg_max(row_hash, _dlt_load_id) FROM orders GROUP BY id"))

    @dlt.transformer(name="orders", columns={name: {"data_type": DLT_TYPES[kind]} for name, kind in types.items()})
    def changed(lines):
        rows = (line["_data"] for line in lines)
        hashed = ({**row, "row_hash": hashlib.md5(repr(row).encode()).hexdigest()} for row in rows)
        yield [row for row in hashed if latest.get(row["id"]) != row["row_hash"]]

    parts = filesystem(os.path.abspath("landing/shop/orders"), file_glob=f"{load}.*")
    warehouse.run(parts | read_jsonl(chunksize=10_000) | changed, loader_file_format="parquet")
    return warehouse


with {"scd2": scd2, "two-steps": two_steps}[way]().sql_client() as client:
    print(client.execute_sql("SELECT count(*) FROM orders")[0][0])
os.write(3, str(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss).encode())
