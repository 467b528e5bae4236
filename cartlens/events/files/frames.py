"""A DataFrame as a table."""

import pandas as pd
import pyarrow as pa

from cartlens.errors import InputError
from cartlens.events.duck import DuckEngine
from cartlens.events.engine import Table


def frame_table(engine: DuckEngine, frame: pd.DataFrame) -> Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if frame.empty:
        raise InputError("The DataFrame has no rows. Give one with a row for each event.")
    arrays = {f"c{index}": _array(frame.iloc[:, index]) for index in range(frame.shape[1])}
    engine.send("given_frame", pa.table(arrays))
    return Table("the DataFrame", "SELECT * FROM given_frame", tuple(map(str, frame.columns)))


def _array(column: pd.Series) -> pa.Array:
    # One missing value makes pandas hold whole ids as floats, which would read as "17.0".
    if column.dtype.kind == "f" and ((column % 1 == 0) & (column.abs() < 2**63) | column.isna()).all():
        column = column.astype("Int64")
    try:
        array = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # a column of mixed types
        array = pa.array(column.astype("str"), from_pandas=True)
    return array.cast(array.type.value_type) if pa.types.is_dictionary(array.type) else array
