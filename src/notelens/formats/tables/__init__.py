"""CSV, Excel, Parquet and JSON Lines."""
