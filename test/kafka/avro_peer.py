"""fastavro's side of the tests: `decode` turns lines of hex into JSON, and `encode NAME` does the reverse."""

import io
import json
import sys
from pathlib import Path

import fastavro
from fastavro.schema import fingerprint, to_parsing_canonical_form

schemas = {path.stem: json.loads(path.read_text()) for path in (Path(__file__).parents[2] / "schemas").glob("*.avsc")}


def header(schema):
    return b"\xc3\x01" + bytes.fromhex(fingerprint(to_parsing_canonical_form(schema), "CRC-64-AVRO"))


by_header = {header(schema): schema for schema in schemas.values()}
for line in sys.stdin:
    if sys.argv[1] == "decode":
        data = bytes.fromhex(line)
        print(json.dumps(fastavro.schemaless_reader(io.BytesIO(data[10:]), by_header[data[:10]])))
    else:
        schema, body = schemas[sys.argv[2]], io.BytesIO()
        fastavro.schemaless_writer(body, schema, json.loads(line))
        print((header(schema) + body.getvalue()).hex())
