"""Every format by its extension, with the modules that read and write it. They are imported when needed."""

DOCUMENTS = (".txt", ".text", ".md", ".docx", ".pdf")  # one document a file
CONCEPTS = {"labels": ".con.txt", "predicted": ".predicted.con.txt"}  # i2b2's label files
# Each module's `open_tables` takes an `Input` and gives its cells, whose layout is then settled in one way for all.
TABLES = {
    **dict.fromkeys((".jsonl", ".ndjson"), "formats.tables.jsonl"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "formats.tables.delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "formats.tables.excel"),
    ".parquet": "formats.tables.parquet",
}
FRAMES = "formats.tables.dataframes"
# Each other module's `read` takes an `Input` and gives frames of native rows.
READERS = TABLES | {
    ".json": "formats.annotation.labelstudio",
    ".qdpx": "formats.refi.reader",
    ".qdc": "formats.refi.reader",
    ".review": "study.reviewdb",
}
# Each function, in a module under `formats`, takes batches and a path. The longest extension comes first.
WRITERS = {
    ".doccano.jsonl": "annotation.doccano.write",
    ".jsonl": "tables.jsonl.write",
    ".ndjson": "tables.jsonl.write",
    ".csv": "tables.delimited.write",
    ".tsv": "tables.delimited.write_tabs",
    ".xlsx": "tables.workbook.write",
    ".parquet": "tables.parquet.write",
    ".qdpx": "refi.writer.write",
    ".qdc": "refi.writer.write_codebook",
    ".json": "annotation.labelstudio.write",
    ".i2b2": "annotation.i2b2.write",
    ".texts": "documents.folders.write",
}
