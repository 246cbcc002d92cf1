"""Writes one small survey as other programs save it.

Run it in this folder, with openpyxl, pandas, pyarrow and pyreadstat installed.
"""

import datetime as dt
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
from openpyxl.utils.datetime import CALENDAR_MAC_1904

IDS = ["Zoë", "b", "c", "d", "e", "f"]
SHARES = [0.123, 0.5, 0.07, 0.9, 0.333, 0.25]
DAYS = [dt.date(2024, 3, day) for day in (1, 2, 13, 4, 25, 9)]
TOWNS = {1: "Ayr", 2: "Bude"}
TRUST = {1: "None", 5: "Full", 9: "Refused"}
CODED = pd.DataFrame(
    {
        "id": IDS,
        "share": SHARES,
        "day": DAYS,
        "town": [1, 1, 2, 2, 2, 1],
        "trust": [1, 5, 9, 2, 4, 3],
    }
)
PLAIN = CODED.assign(
    town=CODED.town.map(TOWNS), trust=CODED.trust.where(CODED.trust < 9)
)
LABELS = {"trust": "Trust in the council"}

for name, packing in (("survey.sav", "row_compress"), ("survey.zsav", "compress")):
    pyreadstat.write_sav(
        CODED,
        name,
        column_labels=LABELS,
        variable_value_labels={"town": TOWNS, "trust": TRUST},
        missing_ranges={"trust": [{"lo": 8, "hi": 9}]},
        **{packing: True},
    )

for version, long in ((114, []), (118, ["id"])):
    PLAIN.astype({"town": "category", "share": "f4", "day": "datetime64[s]"}).to_stata(
        f"survey-{version}.dta",
        version=version,
        write_index=False,
        convert_dates={"day": "td" if long else "tc"},
        variable_labels=LABELS,
        time_stamp=dt.datetime(2024, 1, 1),
        **({"convert_strl": long} if long else {}),
    )

table = pa.Table.from_pandas(PLAIN).replace_schema_metadata()
pq.write_table(table, "survey-snappy.parquet", row_group_size=4)
decimals = pa.array([Decimal(str(share)) for share in SHARES])
nanos = pa.array(pd.to_datetime(DAYS), pa.timestamp("ns"))
table = table.set_column(1, "share", decimals).set_column(2, "day", nanos)
table = table.append_column("tags", pa.array([[1, 2], [], [3], None, [4], [5]]))
pq.write_table(table, "survey-zstd.parquet", compression="zstd")


def workbook() -> openpyxl.Workbook:
    book = openpyxl.Workbook()
    book.active.title = "People"
    book.active.append(list(PLAIN))
    for row in PLAIN.itertuples(index=False):
        book.active.append([None if pd.isna(cell) else cell for cell in row])
    for cell in book.active["B"][1:]:
        cell.number_format = "0.0%"
    return book


workbook().save("survey.xlsx")

book = workbook()
book.epoch = CALENDAR_MAC_1904
book.save("survey-1904.xlsx")

book = workbook()
book.active.merge_cells("D4:D6")
book.active["E4"] = "=E3-E2"
book.active["A9"] = "Provisional"
book.active["A10"] = "Source: the town hall"
friends = book.create_sheet("Friends")
for row in (("ego", "alter"), ("Zoë", "b")):
    friends.append(row)
book.save("untidy.xlsx")
