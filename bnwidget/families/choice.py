"""Which kind of family a table's columns call for."""

from bnwidget.data.table import CodedTable
from bnwidget.families.interface import Families
from bnwidget.families.mixed.families import Mixed
from bnwidget.families.tables.family import Tables


def families_for(table: CodedTable) -> Families:
    ordered = any(variable.scale != "category" for variable in table.variables)
    return Mixed(table) if ordered else Tables(table)
