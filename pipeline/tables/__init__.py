"""This package reads tables as people save them: CSV, CSV.gz, TSV, XLSX or Parquet."""

from pipeline.tables.files import find_table, read_table
from pipeline.tables.table import DateOrder, Table

__all__ = ["DateOrder", "Table", "find_table", "read_table"]
